/* Detail levels: a mesh with fewer triangles, for when the difference is too small to see. */
#pragma once

#include "scene/mesh.h"

/* Gives a mesh that is not yet shared as many levels as pay. It takes linear time. */
void mesh_add_levels(struct mesh *mesh);
