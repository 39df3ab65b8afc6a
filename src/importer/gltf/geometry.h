/* Converts glTF meshes, with their skins and morph targets, into an import scene's primitives. */
#pragma once

#include "importer/gltf/tree.h"

/* Adds a separate copy of a mesh for each node that uses it. */
void geometry_read(struct gltf *gltf, const struct tree *tree, struct import_scene *imported);
