/* The GPU's copies of meshes and textures: filled on first use, and safe to throw away at any time.
 */
#pragma once

#include "render/program.h"
#include "scene/material.h"
#include "scene/mesh.h"

enum { SHADOW_UNIT, TEXTURE_UNIT };

struct cache_entry {
	struct resource *resource; /* a reference */
	GLuint vertices, indices, texture;
	bool has_mipmaps;
};

/* Start it zeroed. */
struct cache {
	ARRAY(struct cache_entry) entries;
	const struct mesh *bound;
};

void cache_finish(struct cache *cache);

/* Points the attributes and indices at a mesh. */
void cache_bind_mesh(struct cache *cache, struct mesh *mesh);

/* With the material's filter and wrap, on the active unit, which is always TEXTURE_UNIT. */
void cache_bind_texture(struct cache *cache, const struct material *material);

/* Drops what nothing else refers to. */
void cache_prune(struct cache *cache);

/* A bound texture with no mipmaps and no wrapping, for the renderer's own use. */
GLuint texture_allocate(GLenum format, GLenum type, struct size size);
