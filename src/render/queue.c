#include "render/queue.h"

void queue_finish(struct queue *queue)
{
	g_free(queue->solid.items);
	g_free(queue->clear.items);
	g_free(queue->rows.items);
	g_free(queue->hidden.items);
}

static void find_hidden(struct queue *queue, const struct scene *scene)
{
	array_reserve(&queue->hidden, scene->nodes.count);
	for (int node = 0; node < scene->nodes.count; node++) {
		const int parent = scene->parents.items[node];
		queue->hidden.items[node] =
			scene->nodes.items[node].hidden || (parent != NO_NODE && queue->hidden.items[parent]);
	}
}

static int far_to_near(const void *a, const void *b)
{
	const struct queue_item *first = a, *second = b;
	if (first->depth != second->depth)
		return first->depth > second->depth ? -1 : 1;
	return first->drawable < second->drawable ? -1 : 1;
}

static bool is_finite(struct bounds bounds)
{
	return isfinite(glms_vec3_distance2(bounds.min, bounds.max));
}

static void add_item(struct queue *queue, const struct scene *scene,
                     const struct drawable *drawable, mat4s view)
{
	const mat4s *worlds = scene->worlds.items;
	struct queue_item item = {
		.drawable = drawable,
		.bounds = drawable_bounds(drawable, worlds),
		.mirrored = mat4_mirrors(worlds[drawable->node + (drawable->mesh->bones.count > 0)]),
		.first_row = NO_INDEX,
	};

	/* Scales multiply down a chain, and one that has overflowed must not spoil the shadows. */
	if (!is_finite(item.bounds))
		return;
	queue->any_lit |= drawable->material.lit;
	if (drawable->material.opacity < 1) {
		item.depth = -mat4_point(view, bounds_centre(item.bounds)).z;
		array_append(&queue->clear, item);
		return;
	}
	if (drawable->material.cast_shadow)
		queue->casters = bounds_merge(queue->casters, item.bounds);
	array_append(&queue->solid, item);
}

void queue_fill(struct queue *queue, const struct scene *scene, mat4s view)
{
	queue->solid.count = queue->clear.count = queue->rows.count = 0;
	queue->casters = BOUNDS_EMPTY;
	queue->any_lit = false;

	find_hidden(queue, scene);
	array_for_each(drawable, &scene->drawables)
		if (drawable->mesh && drawable->material.opacity > 0 &&
		    !queue->hidden.items[drawable->node])
			add_item(queue, scene, drawable, view);
	array_sort(&queue->clear, far_to_near);
}

static void append_rows(struct queue *queue, mat4s matrix)
{
	const mat4s rows = glms_mat4_transpose(matrix);
	array_reserve(&queue->rows, queue->rows.count + 3);
	for (int i = 0; i < 3; i++)
		queue->rows.items[queue->rows.count++] = rows.col[i];
}

const vec4s *queue_rows(struct queue *queue, const struct scene *scene, struct queue_item *item)
{
	const struct drawable *drawable = item->drawable;

	if (item->first_row == NO_INDEX) {
		item->first_row = queue->rows.count;
		if (drawable->mesh->bones.count == 0)
			append_rows(queue, drawable_frame(drawable, NULL, scene->worlds.items));
		array_for_each(bone, &drawable->mesh->bones) {
			const mat4s frame = drawable_frame(drawable, bone, scene->worlds.items);
			append_rows(queue, affine_mul(&frame, &bone->inverse_bind));
		}
	}
	return &queue->rows.items[item->first_row];
}
