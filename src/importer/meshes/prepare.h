/* Readies one primitive, which import_scene_normalize has passed, to be cut into meshes. */
#pragma once

#include "importer/import_scene.h"

/*
 * Whatever its mode, it is then made of triangles with normals, in the
 * order that suits a GPU unless `keep_order`. Points and lines become strokes (geometry/strokes.h).
 * A corner's weights fall from first to last and sum to one, and the joint that it follows without
 * weights has joined its skin.
 */
void primitive_prepare(struct primitive *primitive, bool keep_order);
