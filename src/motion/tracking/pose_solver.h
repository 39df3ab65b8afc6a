/* Solves a humanoid's joint rotations analytically from the directions of a person's bones. */
#pragma once

#include "motion/humanoid_pose.h"
#include "motion/tracking/keypoints.h"
#include "motion/tracking/limb_rotations.h"

/* The twists of the upper arms and the thighs in radians, as limb_point() keeps them. */
struct twists {
	float arms[SIDE_COUNT], legs[SIDE_COUNT];
};

/* Each aim is a unit vector. Untrusted bones take the rest pose: upright, with the arms hanging.
 * `twists` holds the values of `seconds` ago, and receives the new ones. */
struct humanoid_pose solve_humanoid_pose(const struct aim aims[BONE_VECTOR_COUNT],
                                         struct twists *twists, float seconds);
