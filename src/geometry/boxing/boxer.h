/* The built-in boxer. Its joints are the human ones, in their order. */
#pragma once

#include "scene/model.h"

/* Returns a reference to a new model, with its mesh and clips. */
struct model *boxer_create(void);

/* Where a joint is in the T-pose. */
vec3s boxer_joint(enum human_joint joint);
