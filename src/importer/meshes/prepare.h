/* Readies one primitive, which sketch_tidy has passed, to be cut into meshes. */
#pragma once

#include "importer/sketch.h"

/*
 * Whatever its mode, it is then made of triangles with normals, in the
 * order that suits a GPU unless `keep_order`. Points and lines become strokes (scene/strokes.h).
 * A corner's weights fall from first to last and sum to one, and the joint that it follows without
 * weights has joined its skin.
 */
void primitive_prepare(struct primitive *primitive, bool keep_order);
