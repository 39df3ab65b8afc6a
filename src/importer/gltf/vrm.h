/* Reads VRM's additions to glTF: the humanoid bone map, and expressions made of morph targets. */
#pragma once

#include "importer/gltf/tree.h"

/* Call it once the import scene has its primitives. It adds a morph for each expression. */
void vrm_read(struct gltf *gltf, const struct tree *tree, struct import_scene *imported);
