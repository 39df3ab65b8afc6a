/* The turns of an arm or a leg, from where its bones point. All of it is continuous in its input,
 * so that no noise can flip a limb. */
#pragma once

#include "scene/humanoid.h"

/* A direction on the figure's axes, and how far it is trusted over the rest pose, from 0 to 1. */
struct aim {
	vec3s along;
	float trust;
};

/* An upper bone's twist as it was some seconds ago, to be brought up to date. */
struct twisting {
	float *radians;
	float seconds; /* INFINITY leaves it free */
};

struct limb_turns {
	versors upper, lower; /* as in a gesture */
};

/* `top` is a shoulder or a hip, and `trunk` the turn of what it hangs from. The bones point as they
 * are aimed, unless that would bend the elbow or the knee backwards. */
struct limb_turns limb_point(enum human_joint top, versors trunk, struct aim upper,
                             struct aim lower, struct twisting twisting);

/* Where the elbow or the knee points of itself, when the limb reaches along a direction. */
vec3s limb_easy_pole(enum human_joint top, versors trunk, vec3s along);

/* The angle about `axis` that takes one direction nearest to another. Past `most` it falls off, to
 * nothing at half a turn, where it would otherwise jump from one way round to the other. */
float limb_twist(vec3s axis, vec3s from, vec3s to, float most);

/* The turn from `base` towards `wanted`, limited in the same way, by the share `trust`. */
versors limb_within(versors base, versors wanted, float most, float trust);
