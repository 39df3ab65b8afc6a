/* Finds a humanoid's neutral pose: standing, with flat feet, level hands and its head straight.
 * A file's rest pose is often a frame of animation instead. */
#pragma once

#include "rig/posed_model.h"

/* Returns the rotation that stands the posed body upright, facing +Z. */
versors standing_rotation(const struct posed_model *posed);

/* Returns whether the model is an animal with a human's joint names. It changes the pose. */
bool neutral_pose_is_on_all_fours(struct posed_model *posed);

/* Sets the model's `neutral_source`, `rest_is_posed` and the rotation of its alignment, and leaves
 * `posed` upright in the neutral pose. */
void neutral_pose_find(struct model *model, struct posed_model *posed);

/* Works that pose out from the bones' geometry and the clips. The model must have its alignment. */
void neutral_pose_guess(struct posed_model *posed);
