/* Detail levels: a mesh with fewer triangles, for when the difference is too small to see. */
#pragma once

#include "scene/mesh.h"

/* Gives a sealed mesh that is not yet shared as many levels as pay. One gets none if it has morphs,
 * transparency or shaded colours, whose loss no distance would measure. */
void mesh_add_levels(struct mesh *mesh);
