/* Triangulates polygons by ear clipping. */
#pragma once

#include "importer/import_scene.h"

/* Appends the triangles that fill a polygon, which may be concave or have a hole joined to its rim.
 * `ring` indexes the primitive's vertices, and is overwritten. */
void polygon_add(struct primitive *primitive, int *ring, int count);
