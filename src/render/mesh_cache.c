#include "render/mesh_cache.h"

#include <stddef.h>

#include "scene/skinning.h"

static const struct {
	GLint count;
	GLenum type;
	GLboolean normalized;
	size_t offset;
} layout[ATTRIBUTE_COUNT] = {
	[ATTRIBUTE_POSITION] = {3, GL_FLOAT, GL_FALSE, offsetof(struct vertex, position)},
	[ATTRIBUTE_BONES] = {4, GL_UNSIGNED_BYTE, GL_FALSE, offsetof(struct vertex, bones)},
	[ATTRIBUTE_WEIGHTS] = {4, GL_UNSIGNED_BYTE, GL_TRUE, offsetof(struct vertex, weights)},
	[ATTRIBUTE_NORMAL] = {3, GL_FLOAT, GL_FALSE, offsetof(struct vertex, normal)},
	[ATTRIBUTE_COLOR] = {4, GL_UNSIGNED_SHORT, GL_TRUE, offsetof(struct vertex, color)},
	[ATTRIBUTE_PARAMS] = {4, GL_UNSIGNED_BYTE, GL_TRUE, offsetof(struct vertex, params)},
	[ATTRIBUTE_UV] = {2, GL_FLOAT, GL_FALSE, offsetof(struct vertex, uv)},
};

static void release(const struct cache_entry *entry)
{
	glDeleteBuffers(2, (GLuint[]){entry->vertices, entry->indices});
	resource_unref(entry->resource);
}

void mesh_cache_finish(struct mesh_cache *cache)
{
	array_finish_each(&cache->entries, release);
}

struct cache_entry *mesh_cache_entry(struct mesh_cache *cache, struct mesh *mesh)
{
	struct resource *resource = &mesh->resource;

	if (resource->cache_slot >= cache->entries.count ||
	    cache->entries.items[resource->cache_slot].resource != resource) {
		resource->cache_slot = cache->entries.count;
		array_append(&cache->entries, (struct cache_entry){resource_ref(resource)});
	}
	return &cache->entries.items[resource->cache_slot];
}

static void upload(struct cache_entry *entry, const struct mesh *mesh)
{
	const GLenum usage = mesh->revision ? GL_STREAM_DRAW : GL_STATIC_DRAW;

	glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)array_bytes(&mesh->vertices), mesh->vertices.items,
	             usage);
	glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)array_bytes(&mesh->indices),
	             mesh->indices.items, usage);
	entry->revision = mesh->revision;
}

static void point_at_dynamic(enum attribute attribute, size_t offset)
{
	glVertexAttribPointer(attribute, 3, GL_FLOAT, GL_FALSE, sizeof(struct skinned_vertex),
	                      GSIZE_TO_POINTER(offset));
}

void mesh_cache_bind_mesh(struct mesh_cache *cache, struct mesh *mesh, GLuint dynamic)
{
	if (cache->bound == mesh && cache->bound_dynamic == dynamic)
		return;
	cache->bound = mesh;
	cache->bound_dynamic = dynamic;

	struct cache_entry *entry = mesh_cache_entry(cache, mesh);
	const bool is_new = !entry->vertices;

	if (is_new) {
		glGenBuffers(1, &entry->vertices);
		glGenBuffers(1, &entry->indices);
	}
	glBindBuffer(GL_ARRAY_BUFFER, entry->vertices);
	glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, entry->indices);
	if (is_new || entry->revision != mesh->revision)
		upload(entry, mesh);
	for (enum attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
		glEnableVertexAttribArray(attribute);
		glVertexAttribPointer(attribute, layout[attribute].count, layout[attribute].type,
		                      layout[attribute].normalized, sizeof(struct vertex),
		                      GSIZE_TO_POINTER(layout[attribute].offset));
	}
	if (dynamic) {
		glBindBuffer(GL_ARRAY_BUFFER, dynamic);
		point_at_dynamic(ATTRIBUTE_POSITION, offsetof(struct skinned_vertex, position));
		point_at_dynamic(ATTRIBUTE_NORMAL, offsetof(struct skinned_vertex, normal));
	}
}

void mesh_cache_prune(struct mesh_cache *cache)
{
	int kept = 0;
	array_for_each(entry, &cache->entries) {
		if (resource_is_shared(entry->resource)) {
			entry->resource->cache_slot = kept;
			cache->entries.items[kept++] = *entry;
		} else {
			release(entry);
		}
	}
	cache->entries.count = kept;
}
