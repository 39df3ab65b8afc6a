/* Generates a mesh's levels of detail (LOD). A level has fewer triangles, and is drawn when the
 * difference is too small to see. */
#pragma once

#include "geometry/clearance.h"

/* Adds as many levels as are worthwhile to a model's sealed mesh that is not yet shared. A mesh
 * gets none if it has vertex alpha or colour gradients, whose loss no distance would measure. */
void mesh_add_levels(struct mesh *mesh);

/* Works as mesh_add_levels(), but keeps the mesh clear of the layers above and below it.
 * `clearances` has one for each vertex. */
void mesh_add_levels_within(struct mesh *mesh, const struct clearance *clearances);
