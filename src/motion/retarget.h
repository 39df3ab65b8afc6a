/* Retargets an animation clip from one humanoid skeleton to another. */
#pragma once

#include "motion/humanoid_pose.h"

/* Adapts a pose from another skeleton to the target's spine and wrists. */
void retarget_adapt(struct humanoid_pose *humanoid_pose, const struct humanoid *target);

/* Writes the local transforms, in its own units, that make `target` play `source`'s clip: limbs
 * pointing the same way, travel scaled to its legs, and its soles on y = 0 whenever the source's
 * were on the floor. The clip starts at the origin, facing +Z. */
void retarget_sample(struct humanoid_pose_space *space, const struct model *source,
                     const struct clip *clip, double seconds, const struct model *target,
                     struct transform *pose);
