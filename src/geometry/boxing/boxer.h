/* Builds the built-in boxer model. Its joints are those of enum human_joint, in that order. */
#pragma once

#include "scene/model.h"

/* Returns a reference to a new model, with its mesh and clips. */
struct model *boxer_create(void);

/* Returns a joint's position in the T-pose. */
vec3s boxer_joint(enum human_joint joint);
