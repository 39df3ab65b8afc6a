/* glTF's meshes, with their skins and morphs, as a sketch's primitives. */
#pragma once

#include "importer/gltf/tree.h"

/* Adds a copy of its mesh for each node that has one. */
void geometry_read(struct gltf *gltf, const struct tree *tree, struct import_scene *imported);
