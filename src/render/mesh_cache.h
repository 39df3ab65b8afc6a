/* The GPU's copies of meshes. They are uploaded on first use, and may be thrown away at any time.
 */
#pragma once

#include "render/program.h"
#include "scene/mesh.h"

struct cache_entry {
	struct resource *resource; /* a reference */
	GLuint vertices, indices;
};

/* Start it zeroed. */
struct mesh_cache {
	ARRAY(struct cache_entry) entries;
	const struct mesh *bound;
	GLuint bound_stream;
};

void mesh_cache_finish(struct mesh_cache *cache);

/* Points the attributes and indices at a mesh. Unless it is 0, `stream` is a buffer of struct
 * placed_vertex that overrides the positions and normals. */
void mesh_cache_bind_mesh(struct mesh_cache *cache, struct mesh *mesh, GLuint dynamic);

/* A buffer that has been deleted may come back under the same name, so a pass starts afresh. */
static inline void mesh_cache_unbind_mesh(struct mesh_cache *cache)
{
	cache->bound = NULL;
}

/* Drops what nothing else refers to. */
void mesh_cache_prune(struct mesh_cache *cache);
