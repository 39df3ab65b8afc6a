/* Caches meshes in GL buffers. They are uploaded on first use, and may be dropped at any time. */
#pragma once

#include <GLES2/gl2.h>

#include "scene/mesh.h"

struct cache_entry {
	struct resource *resource; /* The entry holds a reference to it. */
	GLuint vertices, indices;  /* They are 0 until the mesh is first bound. */
	unsigned revision;
	uint64_t last_count; /* The last estimate of GPU memory that counted the mesh. */
};

/* A zeroed cache is ready for use. */
struct mesh_cache {
	ARRAY(struct cache_entry) entries;
	const struct mesh *bound;
	GLuint bound_dynamic;
};

/* Gives a program the attribute locations that meshes are bound to. Call it before linking. */
void mesh_cache_locate_attributes(GLuint program);

void mesh_cache_finish(struct mesh_cache *cache);

/* Returns the mesh's entry, which it adds if need be. The next new entry invalidates it. */
struct cache_entry *mesh_cache_entry(struct mesh_cache *cache, struct mesh *mesh);

/* Binds a mesh's vertex attributes and indices. Unless it is 0, `dynamic` is a buffer of struct
 * skinned_vertex that overrides the positions, normals and tangents. */
void mesh_cache_bind_mesh(struct mesh_cache *cache, struct mesh *mesh, GLuint dynamic);

/* Forgets the bound mesh. Each pass does so, since GL may reuse the name of a deleted buffer. */
static inline void mesh_cache_unbind_mesh(struct mesh_cache *cache)
{
	cache->bound = NULL;
}

/* Drops the meshes that nothing else refers to. */
void mesh_cache_prune(struct mesh_cache *cache);
