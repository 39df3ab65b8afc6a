/* Measures a humanoid's physique, once, from its own skin in the T-pose. */
#pragma once

#include "scene/model.h"

/* Sets the model's physique, which is empty unless it is a humanoid. Calibrate the model and give
 * it its meshes first. */
void rig_measure_physique(struct model *model);
