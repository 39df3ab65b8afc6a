/* Scales and places a model to fit a box, whatever its file's units and origin. */
#pragma once

#include "motion/body.h"

/* Gives a new body the largest scale at which its rest pose fits in `size`, centres it on its node
 * in X and Z, and stands it on the node. A body with no extent is left as it is. */
void body_fit_to_size(struct body *body, vec3s size);
