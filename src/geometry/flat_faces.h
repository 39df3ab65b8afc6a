/* Finds the large flat faces of a mesh, such as CAD parts have, by union-find over its vertices. */
#pragma once

#include "scene/mesh.h"

/* Returns a number for each triangle: that of its face, or 0 if it is on none. The caller frees it.
 */
int *mesh_find_flat_faces(const struct mesh *mesh);
