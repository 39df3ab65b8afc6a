/* From the directions of a person's bones to the turns of a humanoid's joints. */
#pragma once

#include "motion/humanoid_pose.h"
#include "motion/tracking/keypoints.h"
#include "motion/tracking/limb_rotations.h"

/* Of the upper bones, as limb_point has them. */
struct twists {
	float arms[SIDE_COUNT], legs[SIDE_COUNT];
};

/* Each aim is a unit vector. What is not trusted rests: upright, with the arms hanging. It takes
 * the twists of some `seconds` ago, and leaves the new ones. */
struct humanoid_pose solve_humanoid_pose(const struct aim aims[BONE_VECTOR_COUNT],
                                         struct twists *twists, float seconds);
