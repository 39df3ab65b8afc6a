/* Bends a humanoid's leg to a place by two-bone IK, for tracked and for retargeted feet. */
#pragma once

#include "math/rotation.h"

/* `rotations` holds the thigh's and the shin's, from the T-pose and including the parents'. They
 * are changed so that the ankle is at `target` from the hip, or as near as the bones allow. The
 * knee keeps pointing the way that it did, and never bends backwards. */
void leg_ik_reach(versors rotations[2], float thigh_length, float shin_length, vec3s target);
