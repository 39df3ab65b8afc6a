#include "render/mesh_cache.h"

#include <stddef.h>

#include "scene/skinning.h"

#define MEMBER(member) "rs_a_" #member, offsetof(struct vertex, member)
#define DYNAMIC(member) true, offsetof(struct skinned_vertex, member)

/* A row's index is the attribute's location. VC4 has no more than these eight. */
static const struct {
	const char *name;
	size_t offset;
	GLint count;
	GLenum type;
	GLboolean normalized;
	bool is_dynamic;
	size_t dynamic_offset;
} layout[] = {
	{MEMBER(position), 3, GL_FLOAT, GL_FALSE, DYNAMIC(position)},
	{MEMBER(bones), 4, GL_UNSIGNED_BYTE, GL_FALSE},
	{MEMBER(weights), 4, GL_UNSIGNED_BYTE, GL_TRUE},
	{MEMBER(normal), 3, GL_FLOAT, GL_FALSE, DYNAMIC(normal)},
	{MEMBER(color), 4, GL_UNSIGNED_SHORT, GL_TRUE},
	{MEMBER(params), 4, GL_UNSIGNED_BYTE, GL_TRUE},
	{"rs_a_uvs", offsetof(struct vertex, uv), 4, GL_FLOAT, GL_FALSE},
	{MEMBER(tangent), 4, GL_BYTE, GL_TRUE, DYNAMIC(tangent)},
};

void mesh_cache_locate_attributes(GLuint program)
{
	for (int i = 0; i < COUNT_OF(layout); i++)
		glBindAttribLocation(program, i, layout[i].name);
}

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
	for (int i = 0; i < COUNT_OF(layout); i++) {
		glEnableVertexAttribArray(i);
		glVertexAttribPointer(i, layout[i].count, layout[i].type, layout[i].normalized,
		                      sizeof(struct vertex), GSIZE_TO_POINTER(layout[i].offset));
	}
	if (!dynamic)
		return;
	glBindBuffer(GL_ARRAY_BUFFER, dynamic);
	for (int i = 0; i < COUNT_OF(layout); i++)
		if (layout[i].is_dynamic)
			glVertexAttribPointer(i, layout[i].count, layout[i].type, layout[i].normalized,
			                      sizeof(struct skinned_vertex),
			                      GSIZE_TO_POINTER(layout[i].dynamic_offset));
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
