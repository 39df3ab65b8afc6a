/* What VRM adds to glTF: the parts of a humanoid, and expressions made of morphs. */
#pragma once

#include "importer/gltf/tree.h"

/* Call it once the sketch has its primitives. It adds joints. */
void vrm_read(struct gltf *gltf, const struct tree *tree, struct import_scene *imported);
