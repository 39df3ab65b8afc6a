/* Tells a clip that animates its collar bones from one that merely has them. */
#pragma once

#include "scene/model.h"

/* Returns whether a humanoid's clip turns either collar bone from the T-pose. */
bool clip_moves_collars(const struct model *model, const struct clip *clip);
