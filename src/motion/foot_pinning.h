/* Removes footskate from a retargeted clip. The performer's angles make a body of other proportions
 * slide its feet, so IK holds each one in its place while the performer's is planted. */
#pragma once

#include "motion/humanoid_pose.h"

/* Corrects the legs and the height of `pose`, which humanoid_pose_apply() has just written for that
 * moment of the clip, with the same `space`. */
void foot_pinning_apply(const struct clip *clip, double seconds, const struct model *target,
                        const struct humanoid_pose_space *space, struct transform *pose);
