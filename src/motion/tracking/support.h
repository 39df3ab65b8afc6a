/* Stands a tracked figure on its arms or its head, when they are lower than its feet. */
#pragma once

#include "motion/body.h"
#include "motion/tracking/foot_lock.h"

/* Writes a humanoid pose as body_apply_pose() does, with its feet levelled. If a forearm, a hand or
 * the head would be under the floor, the whole body is raised until it is not. */
void support_apply_pose(const struct body *body, const struct legs *legs,
                        const struct humanoid_pose *humanoid_pose,
                        struct humanoid_pose_space *space, struct transform *pose);
