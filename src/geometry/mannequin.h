/* Generates a body of capsules for a skeleton that has no meshes. */
#pragma once

#include "scene/model.h"

/* How far the mannequin's feet reach below the skeleton, as a fraction of its height. */
#define MANNEQUIN_SOLE 0.012f

/* Adds rigid meshes to a calibrated model: a capsule for each bone, and a head if it has one. */
void mannequin_add_meshes(struct model *model);
