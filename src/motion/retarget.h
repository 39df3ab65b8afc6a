/* One humanoid's motion on another's body. */
#pragma once

#include "motion/humanoid_pose.h"

/*
 * Writes the local transforms, in its own units, that make `target` perform `source`'s clip:
 * limbs pointing the same way, travel scaled to its legs, and its soles on y = 0 whenever the
 * performer's were on the floor. The clip opens on the origin, facing +Z.
 */
void retarget_sample(struct humanoid_pose_space *space, const struct model *source,
                     const struct clip *clip, double seconds, const struct model *target,
                     struct transform *pose);
