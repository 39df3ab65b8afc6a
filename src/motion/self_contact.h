/* Fits a performer's arms to a body of other proportions: the hands keep the performer's contacts,
 * and the arms stay outside the trunk and the head. The result depends only on the pose, and is
 * continuous in it, because the number of steps is fixed and every demand fades in from nothing. */
#pragma once

#include "motion/humanoid_pose.h"

/* `worlds` and `rotations` are those of the target's joints in `humanoid_pose`. Turns the arms of
 * that pose, and returns whether it changed. */
bool self_contact_solve(struct humanoid_pose *humanoid_pose, const struct model *target,
                        const mat4s *worlds, const versors *rotations);
