/* The GPU's copies of meshes and textures: filled on first use, and safe to throw away at any time.
 */
#pragma once

#include "render/program.h"
#include "scene/material.h"
#include "scene/mesh.h"

enum { SHADOW_UNIT, TEXTURE_UNIT, EMISSION_UNIT };

struct cache_entry {
	struct resource *resource; /* a reference */
	GLuint vertices, indices, texture;
	bool has_mipmaps;
};

/* Start it zeroed. */
struct cache {
	ARRAY(struct cache_entry) entries;
	const struct mesh *bound;
	GLuint bound_stream;
};

void cache_finish(struct cache *cache);

/* Points the attributes and indices at a mesh. Unless it is 0, `stream` is a buffer of struct
 * placed_vertex that overrides the positions and normals. */
void cache_bind_mesh(struct cache *cache, struct mesh *mesh, GLuint stream);

/* A buffer that has been deleted may come back under the same name, so a pass starts afresh. */
static inline void cache_unbind_mesh(struct cache *cache)
{
	cache->bound = NULL;
}

/* With the material's filter and wraps. The active unit is TEXTURE_UNIT before and after. */
void cache_bind_texture(struct cache *cache, int unit, struct texture *texture,
                        const struct material *material);

/* Drops what nothing else refers to. */
void cache_prune(struct cache *cache);

/* A bound texture with no mipmaps and no wrapping, for the renderer's own use. */
GLuint texture_allocate(GLenum format, GLenum type, struct size size);
