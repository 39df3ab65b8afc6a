/* Converts glTF animations into a model's clips. */
#pragma once

#include "importer/gltf/tree.h"

/* Call it once the model has all its joints. */
void animations_read(struct gltf *gltf, const struct tree *tree, struct model *model);
