/* Gives tangents to the vertices of an imported primitive that has UVs. */
#pragma once

#include "importer/import_scene.h"

/* Returns the mapping that a material's tangents must follow, or NULL if it has no normal map. */
const struct texture_mapping *material_normal_mapping(const struct material *material);

/* Fills in the normals of a primitive of triangles, welds it, and gives a tangent to each vertex
 * that has none. With the mapping of a normal map, the tangents follow it, and vertices on mirrored
 * seams are split. With NULL they follow `uv`, and nothing is split. */
void primitive_complete_vertices(struct primitive *primitive,
                                 const struct texture_mapping *normal_mapping);
