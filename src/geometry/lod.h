/* Generates a mesh's levels of detail (LOD). A level has fewer triangles, and is drawn when the
 * difference is too small to see. */
#pragma once

#include "scene/mesh.h"

/* Adds as many levels as are worthwhile to a model's sealed mesh that is not yet shared. A mesh
 * gets none if it has vertex alpha or colour gradients, whose loss no distance would measure. */
void mesh_add_levels(struct mesh *mesh);
