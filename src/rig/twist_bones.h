/* Finds a humanoid's twist bones by their geometry, whatever their names: they are the joints that
 * lie along a limb's bone and move a sleeve of skin around it. */
#pragma once

#include "rig/skin_samples.h"

/* Adds them to `physique`. `posed` is the T-pose, in which the skin was sampled. */
void twist_bones_find(struct physique *physique, const struct posed_model *posed,
                      const skin_samples *samples);
