/* Solves a humanoid's joint rotations analytically from the directions of a person's bones, each
 * limb as a swing and a twist. Every result is continuous in its input, so that noise cannot flip a
 * limb. */
#pragma once

#include "motion/humanoid_pose.h"
#include "motion/tracking/keypoints.h"

/* A direction on the figure's axes, and its weight against the rest pose, from 0 to 1. */
struct aim {
	vec3s along;
	float confidence;
};

/* An upper bone's twist as it was `seconds` ago. limb_point() updates it, at a limited rate. */
struct twist_state {
	float *radians;
	float seconds; /* INFINITY removes the rate limit. */
};

struct limb_rotations {
	versors upper, lower; /* Rotations from the T-pose, as in struct humanoid_pose. */
};

/* `top` is a shoulder or a hip, and `trunk` is the rotation of the part that it hangs from. The
 * bones point as they are aimed, unless that would bend the elbow or the knee backwards. */
struct limb_rotations limb_point(enum human_joint top, versors trunk, struct aim upper,
                                 struct aim lower, struct twist_state twisting);

/* Returns the default IK pole vector: where the elbow or knee points when reaching `along`. */
vec3s limb_easy_pole(enum human_joint top, versors trunk, vec3s along);

/* The twists of the upper arms and the thighs in radians, as limb_point() keeps them. */
struct twists {
	float arms[SIDE_COUNT], legs[SIDE_COUNT];
};

/* Each aim is a unit vector. Untrusted bones take the rest pose: upright, with the arms hanging.
 * `twists` holds the values of `seconds` ago, and receives the new ones. */
struct humanoid_pose solve_humanoid_pose(const struct aim aims[BONE_VECTOR_COUNT],
                                         struct twists *twists, float seconds);
