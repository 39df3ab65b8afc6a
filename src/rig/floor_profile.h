/* Follows the drift of a capture's floor, by where the performer stood on it. Slopes and steps that
 * are too high to be drift are not part of the floor, so a figure climbs them. */
#pragma once

#include "rig/posed_model.h"

/* Fills in the floor levels of a humanoid's clip, whose footing has been surveyed. */
void floor_profile_measure(struct posed_model *posed_model, struct clip *clip);
