/* Builds the built-in boxer model. Its joints are those of enum human_joint, in that order. */
#pragma once

#include "scene/model.h"

/* Returns a reference to a new model, with its mesh and clips. */
struct model *boxer_create(void);

/* Returns a joint's position in the T-pose. */
vec3s boxer_joint(enum human_joint joint);

/* Every clip opens and closes in the same guard on the same spot, so they join in any order. All
 * but `footwork` last two seconds, with punches on the same two beats, so that a defence played
 * opposite an attack answers it. */
void boxer_add_clips(struct model *boxer);
