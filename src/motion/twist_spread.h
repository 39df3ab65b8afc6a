/* Spreads the roll of each limb's bones over their twist bones, so that the skin winds gradually
 * and does not pinch like a candy wrapper. */
#pragma once

#include "scene/model.h"

/* Returns the part of a rotation that is about a unit axis, in radians. Near half a turn, where it
 * would jump from one way round to the other, it falls off to zero. */
float roll_about(versors rotation, vec3s axis);

/* Rolls the twist bones of a pose in which they are straight, so call it after any IK. Every
 * humanoid joint keeps its position, and the hands and feet keep their rotations too. */
void twist_spread(const struct model *model, struct transform *pose);
