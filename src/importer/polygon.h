/* Faces with any number of sides. */
#pragma once

#include "importer/import_scene.h"

/* Appends the triangles that fill one, which may be concave or have a hole joined to its rim.
 * `ring` indexes the primitive's corners, and is used up. */
void polygon_add(struct primitive *primitive, int *ring, int count);
