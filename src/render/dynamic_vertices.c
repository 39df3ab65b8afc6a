#include "render/dynamic_vertices.h"

#include <string.h>

static void release(struct dynamic_buffer *dynamic)
{
	glDeleteBuffers(1, &dynamic->buffer);
	g_free(dynamic->pose.items);
	resource_unref(dynamic->mesh);
	*dynamic = (struct dynamic_buffer){0};
}

void dynamic_vertices_finish(struct dynamic_vertices *dynamic_vertices)
{
	array_finish_each(&dynamic_vertices->buffers, release);
	g_free(dynamic_vertices->vertices.items);
	*dynamic_vertices = (struct dynamic_vertices){0};
}

void dynamic_vertices_end_picture(struct dynamic_vertices *dynamic_vertices)
{
	bool any_used = false, any_released = false;

	array_for_each(dynamic, &dynamic_vertices->buffers) {
		if (dynamic->mesh && !dynamic->used) {
			release(dynamic);
			any_released = true;
		}
		any_used |= dynamic->used;
		dynamic->used = false;
	}
	if (any_released && !any_used)
		dynamic_vertices_finish(dynamic_vertices);
}

/* Stores floats at `at` in the buffer's pose, and returns whether they differ from those there. */
static bool store(struct dynamic_buffer *dynamic, int at, const float *floats, int count)
{
	const size_t size = sizeof(float) * count;
	const bool differs =
		at + count > dynamic->pose.count || memcmp(dynamic->pose.items + at, floats, size) != 0;

	array_reserve(&dynamic->pose, at + count);
	memcpy(dynamic->pose.items + at, floats, size);
	dynamic->pose.count = MAX(dynamic->pose.count, at + count);
	return differs;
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
	glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)sizeof(struct skinned_vertex) * count,
	             dynamic_vertices->vertices.items, GL_STREAM_DRAW);
}

GLuint dynamic_vertices_update(struct dynamic_vertices *dynamic_vertices,
                               const struct draw_list *list, const struct queue_item *item)
{
	const int index = dynamic_buffer_index((int)(item->drawable - list->scene.drawables.items),
	                                       item->is_coarse_caster);
	while (dynamic_vertices->buffers.count <= index)
		array_append(&dynamic_vertices->buffers, (struct dynamic_buffer){0});

	struct dynamic_buffer *dynamic = &dynamic_vertices->buffers.items[index];
	if (dynamic->used)
		return dynamic->buffer;

	struct mesh *mesh = item->mesh;
	const bool skinned = skins_on_cpu(list->caps, mesh, item->material);
	const bool tangents = material_has_normal_map(item->material);
	bool changed =
			 dynamic->mesh != mesh || dynamic->skinned != skinned || dynamic->tangents != tangents,
		 morphed = false;

	for (int i = 0; i < mesh->morphs.count; i++) {
		const float weight =
			drawable_morph_weight(&list->scene, item->drawable, &mesh->morphs.items[i]);
		changed |= store(dynamic, i, &weight, 1);
		morphed |= weight != 0;
	}
	if (skinned)
		changed |= store(dynamic, mesh->morphs.count, queue_palette(&list->queue, item)->raw,
		                 3 * 4 * mesh->bones.count);
	else if (!morphed)
		return 0;

	if (changed) {
		write_vertices(dynamic_vertices, dynamic, &list->scene, item, skinned);
		resource_unref(dynamic->mesh);
		dynamic->mesh = resource_ref(mesh);
		dynamic->skinned = skinned;
		dynamic->tangents = tangents;
	}
	dynamic->used = true;
	return dynamic->buffer;
}
