/* Prepares one normalized primitive to be split into meshes: it sorts skin weights, fills in
 * normals, welds vertices and optimizes for the vertex cache. */
#pragma once

#include "importer/import_scene.h"

/* Turns a primitive of any mode into triangles with normals, in vertex cache order unless
 * `keep_order`. Points and lines become strokes (geometry/strokes.h). Each vertex's weights end up
 * in descending order and sum to one, and the primitive's own joint is appended to its skin. */
void primitive_prepare(struct primitive *primitive, bool keep_order);
