#include "render/buffers.h"

#include <stddef.h>

static const struct {
	GLint count;
	GLenum type;
	GLboolean normalized;
	size_t offset;
} layout[ATTRIBUTE_COUNT] = {
	[ATTRIBUTE_POSITION] = {3, GL_FLOAT, GL_FALSE, offsetof(struct vertex, position)},
	[ATTRIBUTE_BONES] = {4, GL_UNSIGNED_BYTE, GL_FALSE, offsetof(struct vertex, bones)},
	[ATTRIBUTE_NORMAL] = {3, GL_FLOAT, GL_FALSE, offsetof(struct vertex, normal)},
	[ATTRIBUTE_COLOR] = {4, GL_UNSIGNED_SHORT, GL_TRUE, offsetof(struct vertex, color)},
	[ATTRIBUTE_FINISH] = {4, GL_UNSIGNED_BYTE, GL_TRUE, offsetof(struct vertex, finish)},
};

static void release(const struct mesh_buffers *entry)
{
	glDeleteBuffers(2, (GLuint[]){entry->vertices, entry->indices});
	mesh_unref(entry->mesh);
}

void buffers_finish(struct buffers *buffers)
{
	array_for_each(entry, &buffers->all)
		release(entry);
	g_free(buffers->all.items);
}

static GLuint upload(GLenum target, const void *data, size_t size)
{
	GLuint buffer = 0;
	glGenBuffers(1, &buffer);
	glBindBuffer(target, buffer);
	glBufferData(target, (GLsizeiptr)size, data, GL_STATIC_DRAW);
	return buffer;
}

static const struct mesh_buffers *find_or_upload(struct buffers *buffers, struct mesh *mesh)
{
	if (mesh->cache_slot >= buffers->all.count ||
	    buffers->all.items[mesh->cache_slot].mesh != mesh) {
		const struct mesh_buffers entry = {
			.mesh = mesh_ref(mesh),
			.vertices = upload(GL_ARRAY_BUFFER, mesh->vertices.items,
		                       sizeof(struct vertex) * mesh->vertices.count),
			.indices = upload(GL_ELEMENT_ARRAY_BUFFER, mesh->indices.items,
		                      sizeof(uint16_t) * mesh->indices.count),
		};
		mesh->cache_slot = buffers->all.count;
		array_append(&buffers->all, entry);
	}
	return &buffers->all.items[mesh->cache_slot];
}

void buffers_bind(struct buffers *buffers, struct mesh *mesh)
{
	if (buffers->bound == mesh)
		return;
	buffers->bound = mesh;

	const struct mesh_buffers *entry = find_or_upload(buffers, mesh);
	glBindBuffer(GL_ARRAY_BUFFER, entry->vertices);
	glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, entry->indices);
	for (enum attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
		glEnableVertexAttribArray(attribute);
		glVertexAttribPointer(attribute, layout[attribute].count, layout[attribute].type,
		                      layout[attribute].normalized, sizeof(struct vertex),
		                      GSIZE_TO_POINTER(layout[attribute].offset));
	}
}

void buffers_prune(struct buffers *buffers)
{
	int kept = 0;
	array_for_each(entry, &buffers->all) {
		if (mesh_is_shared(entry->mesh)) {
			entry->mesh->cache_slot = kept;
			buffers->all.items[kept++] = *entry;
		} else {
			release(entry);
			buffers->bound = NULL;
		}
	}
	buffers->all.count = kept;
}
