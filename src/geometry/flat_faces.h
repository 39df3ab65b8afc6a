/* Finds the large flat faces of a mesh, such as CAD parts have, by union-find over its vertices. */
#pragma once

#include "scene/mesh.h"

/* Returns each triangle's face number, or 0 if it is on no face. The caller frees the array. */
int *mesh_find_flat_faces(const struct mesh *mesh);
