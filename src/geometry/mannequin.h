/* A body for a bare skeleton. */
#pragma once

#include "scene/model.h"

/* How far the mannequin's feet reach below the skeleton, as a share of its height. */
#define MANNEQUIN_SOLE 0.012f

/* Adds rigid meshes to a surveyed model: a rod for each bone, and a head if it has one. */
void mannequin_add_meshes(struct model *model);
