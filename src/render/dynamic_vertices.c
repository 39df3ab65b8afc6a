#include "render/dynamic_vertices.h"

#include <string.h>

static void release(struct dynamic_buffer *dynamic)
{
	glDeleteBuffers(1, &dynamic->buffer);
	g_bytes_unref(dynamic->pose);
	resource_unref(dynamic->mesh);
	*dynamic = (struct dynamic_buffer){0};
}

void dynamic_vertices_finish(struct dynamic_vertices *dynamic_vertices)
{
	array_for_each(dynamic, &dynamic_vertices->by_drawable)
		release(dynamic);
	g_free(dynamic_vertices->by_drawable.items);
	g_free(dynamic_vertices->pose.items);
	g_free(dynamic_vertices->vertices.items);
	*dynamic_vertices = (struct dynamic_vertices){0};
}

void dynamic_vertices_end_picture(struct dynamic_vertices *dynamic_vertices)
{
	bool any_used = false;

	array_for_each(dynamic, &dynamic_vertices->by_drawable) {
		if (dynamic->mesh && !dynamic->used)
			release(dynamic);
		any_used |= dynamic->used;
		dynamic->used = false;
	}
	if (!any_used)
		dynamic_vertices_finish(dynamic_vertices);
}

/* Gathers the item's pose into `pose`, and returns whether any morph has weight. */
static bool gather_pose(struct dynamic_vertices *dynamic_vertices, const struct scene *scene,
                        const struct queue *queue, const struct queue_item *item, bool skinned)
{
	const int floats = skinned ? 3 * 4 * item->mesh->bones.count : 0;
	bool morphed = false;

	array_reserve(&dynamic_vertices->pose, floats + item->mesh->morphs.count);
	memcpy(dynamic_vertices->pose.items, &queue->rows.items[item->first_row],
	       sizeof(float) * floats);
	dynamic_vertices->pose.count = floats;
	array_for_each(morph, &item->mesh->morphs) {
		const float weight = drawable_morph_weight(scene, item->drawable, morph);
		array_append(&dynamic_vertices->pose, weight);
		morphed |= weight != 0;
	}
	return morphed;
}

/* Replacing the whole buffer orphans the old storage, so this never waits for the GPU. */
static void write_vertices(struct dynamic_vertices *dynamic_vertices,
                           struct dynamic_buffer *dynamic, const struct scene *scene,
                           const struct queue_item *item, bool skinned)
{
	const int count = item->mesh->vertices.count;
	struct drawable drawable = *item->drawable;

	drawable.mesh = item->mesh;
	array_reserve(&dynamic_vertices->vertices, count);
	drawable_morph(scene, &drawable, dynamic_vertices->vertices.items);
	if (skinned)
		drawable_skin(scene, &drawable, dynamic_vertices->vertices.items);

	if (!dynamic->buffer)
		glGenBuffers(1, &dynamic->buffer);
	glBindBuffer(GL_ARRAY_BUFFER, dynamic->buffer);
	glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)sizeof(struct placed_vertex) * count,
	             dynamic_vertices->vertices.items, GL_STREAM_DRAW);
}

GLuint dynamic_vertices_update(struct dynamic_vertices *dynamic_vertices, const struct scene *scene,
                               const struct queue *queue, const struct queue_item *item,
                               bool skinned)
{
	const int index = (int)(item->drawable - scene->drawables.items);
	while (dynamic_vertices->by_drawable.count <= index)
		array_append(&dynamic_vertices->by_drawable, (struct dynamic_buffer){0});

	struct dynamic_buffer *dynamic = &dynamic_vertices->by_drawable.items[index];
	if (dynamic->used)
		return dynamic->buffer;
	if (!gather_pose(dynamic_vertices, scene, queue, item, skinned) && !skinned)
		return 0;

	g_autoptr(GBytes) pose =
		g_bytes_new(dynamic_vertices->pose.items, sizeof(float) * dynamic_vertices->pose.count);
	if (dynamic->mesh != item->mesh || !g_bytes_equal(pose, dynamic->pose)) {
		write_vertices(dynamic_vertices, dynamic, scene, item, skinned);
		g_bytes_unref(dynamic->pose);
		resource_unref(dynamic->mesh);
		*dynamic =
			(struct dynamic_buffer){resource_ref(item->mesh), g_bytes_ref(pose), dynamic->buffer};
	}
	dynamic->used = true;
	return dynamic->buffer;
}
