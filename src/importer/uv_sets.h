/* Fits the UV sets that a material's textures use into the two that a vertex has. */
#pragma once

#include "importer/reader.h"

enum { VERTEX_UV_SETS = 2 };

/* Says what to read into a vertex's `uv` and `second_uv`. Each `uv_set` is the file's number, and
 * each transform is applied as the UVs are read. */
struct uv_sources {
	struct texture_mapping sets[VERTEX_UV_SETS];
	int count;
};

/* Renumbers the material's UV sets from the file's to a vertex's. A transform that all the textures
 * on a set share moves from their mappings into the result, so that drawing need not apply it.
 * Vertices that are `shared` with other materials take the file's first two sets as they are. */
struct uv_sources material_assign_uv_sets(struct input *input, struct material *material,
                                          bool shared);

static inline vec2s *import_vertex_uv(struct import_vertex *vertex, int set)
{
	return set ? &vertex->second_uv : &vertex->uv;
}
