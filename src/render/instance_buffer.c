#include "render/instance_buffer.h"

#include <GLES3/gl3.h>

#include "math/color.h"

/* The attributes follow a mesh's own. */
enum { FIRST_LOCATION = 8, LOCATIONS = sizeof(struct instance_attributes) / sizeof(vec4s) };

void instance_buffer_finish(struct instance_buffer *buffer)
{
	glDeleteBuffers(1, &buffer->id);
	g_free(buffer->pending.items);
	*buffer = (struct instance_buffer){0};
}

void instance_buffer_add(struct instance_buffer *buffer, const struct draw_list *list,
                         const struct draw *draw, const struct queue_item *item)
{
	const vec4s *rows = queue_palette(&list->queue, item);
	const vec3s color =
		draw->variant.flat_color ? GLMS_VEC3_ZERO : color_to_linear(item->material->color);

	array_append(&buffer->pending,
	             (struct instance_attributes){{rows[0], rows[1], rows[2]}, glms_vec4(color, 1)});
}

/* Replacing the whole buffer orphans the old storage, so this never waits for the GPU. */
static void upload(struct instance_buffer *buffer)
{
	if (!buffer->id)
		glGenBuffers(1, &buffer->id);
	glBindBuffer(GL_ARRAY_BUFFER, buffer->id);
	glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)array_bytes(&buffer->pending), buffer->pending.items,
	             GL_STREAM_DRAW);
}

void instance_buffer_draw(struct instance_buffer *buffer, const struct draw *draw)
{
	upload(buffer);
	for (int i = 0; i < LOCATIONS; i++) {
		glEnableVertexAttribArray(FIRST_LOCATION + i);
		glVertexAttribDivisor(FIRST_LOCATION + i, 1);
		glVertexAttribPointer(FIRST_LOCATION + i, 4, GL_FLOAT, GL_FALSE,
		                      sizeof(struct instance_attributes),
		                      GSIZE_TO_POINTER(i * sizeof(vec4s)));
	}
	glDrawElementsInstanced(GL_TRIANGLES, draw->index_count, GL_UNSIGNED_SHORT,
	                        GSIZE_TO_POINTER(sizeof(uint16_t) * draw->first_index),
	                        buffer->pending.count);
	for (int i = 0; i < LOCATIONS; i++)
		glDisableVertexAttribArray(FIRST_LOCATION + i);
	buffer->pending.count = 0;
}
