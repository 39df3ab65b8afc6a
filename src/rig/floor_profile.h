/* Estimates the drift of a motion capture's floor from the foot contacts. Slopes and steps that are
 * too high to be drift are not part of the floor, so a figure climbs them. */
#pragma once

#include "rig/posed_model.h"

/* Fills in the floor levels of a humanoid's clip, whose root alignment must already be set. */
void floor_profile_measure(struct posed_model *posed, struct clip *clip);
