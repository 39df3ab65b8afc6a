/* Derives an arm's or a leg's rotations from its bones' directions, as a swing and a twist. Every
 * result is continuous in its input, so that noise cannot flip a limb. */
#pragma once

#include "scene/humanoid.h"

/* A direction on the figure's axes, and its weight against the rest pose, from 0 to 1. */
struct aim {
	vec3s along;
	float confidence;
};

/* An upper bone's twist as it was `seconds` ago. limb_point() updates it, at a limited rate. */
struct twisting {
	float *radians;
	float seconds; /* INFINITY removes the rate limit. */
};

struct limb_rotations {
	versors upper, lower; /* Rotations from the T-pose, as in struct humanoid_pose. */
};

/* `top` is a shoulder or a hip, and `trunk` is the rotation of the part that it hangs from. The
 * bones point as they are aimed, unless that would bend the elbow or the knee backwards. */
struct limb_rotations limb_point(enum human_joint top, versors trunk, struct aim upper,
                                 struct aim lower, struct twisting twisting);

/* Returns the default IK pole vector: where the elbow or knee points when reaching `along`. */
vec3s limb_easy_pole(enum human_joint top, versors trunk, vec3s along);

/* Returns the angle about `axis` that takes `from` nearest to `to`. Past `most` it falls off, to
 * zero at half a turn, where it would otherwise jump from one way round to the other. */
float limb_twist(vec3s axis, vec3s from, vec3s to, float most);

/* Rotates `base` towards `wanted` by the fraction `confidence`, limited as in limb_twist(). */
versors limb_within(versors base, versors wanted, float most, float confidence);
