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
	return first->order - second->order;
}

bool item_casts_shadow(const struct queue_item *item)
{
	return item->material->cast_shadow && item->material->color_write && !item->mesh->strokes;
}

bool item_keeps_to_bounds(const struct queue_item *item)
{
	const struct material *material = item->material;
	return !item->mesh->strokes && material->outline == 0 &&
	       !(material->shader && material->shader->has_vertex);
}

static void add_item(struct queue *queue, struct queue_item item, mat4s view)
{
	/* Scales multiply down a chain, and one that has overflowed must not spoil the shadows. */
	if (!isfinite(glms_vec3_distance2(item.bounds.min, item.bounds.max)))
		return;

	queue->any_lit |= item.material->lit && !item.mesh->strokes;
	queue->any_outline |= item.material->outline > 0;
	if (material_blend(item.material) != BLEND_OFF) {
		/* What ignores depth, such as the debug view, belongs on top. */
		const bool on_top = !item.drawable && item.material->raster.depth_test == TOGGLE_OFF;
		item.depth = on_top ? -INFINITY : -mat4_point(view, bounds_centre(item.bounds)).z;
		item.order = queue->clear.count;
		array_append(&queue->clear, item);
		return;
	}
	if (item_casts_shadow(&item))
		queue->casters = bounds_merge(queue->casters, item.bounds);
	array_append(&queue->solid, item);
}

static struct queue_item item_for_drawable(const struct drawable *drawable, const mat4s *worlds)
{
	return (struct queue_item){drawable->mesh,
	                           &drawable->material,
	                           drawable,
	                           .bounds = drawable_bounds(drawable, worlds),
	                           .mirrored = drawable_mirrored(drawable, worlds),
	                           .first_row = NO_INDEX};
}

struct queue_item queue_item_for_piece(const struct piece *piece)
{
	return (struct queue_item){piece->mesh, &piece->material, .frame = &piece->frame,
	                           .bounds = bounds_transform(piece->mesh->bounds, &piece->frame),
	                           .first_row = NO_INDEX};
}

void queue_fill(struct queue *queue, const struct scene *scene, mat4s view)
{
	queue->solid.count = queue->clear.count = queue->rows.count = 0;
	queue->casters = BOUNDS_EMPTY;
	queue->any_lit = queue->any_outline = false;

	find_hidden(queue, scene);
	array_for_each(drawable, &scene->drawables)
		if (drawable->mesh && drawable->material.opacity > 0 &&
		    !queue->hidden.items[drawable->node])
			add_item(queue, item_for_drawable(drawable, scene->worlds.items), view);
	array_for_each(piece, &scene->pieces)
		add_item(queue, queue_item_for_piece(piece), view);
	array_sort(&queue->clear, far_to_near);
}

const vec4s *queue_rows(struct queue *queue, const struct scene *scene, struct queue_item *item)
{
	const int count = MAX(item->mesh->bones.count, 1);
	mat4s palette[MESH_MAX_BONES];

	if (item->first_row != NO_INDEX)
		return &queue->rows.items[item->first_row];
	if (item->drawable)
		drawable_palette(item->drawable, scene->worlds.items, palette);

	item->first_row = queue->rows.count;
	array_reserve(&queue->rows, queue->rows.count + 3 * count);
	for (int bone = 0; bone < count; bone++) {
		const mat4s rows = glms_mat4_transpose(item->drawable ? palette[bone] : *item->frame);
		for (int i = 0; i < 3; i++)
			queue->rows.items[queue->rows.count++] = rows.col[i];
	}
	return &queue->rows.items[item->first_row];
}
