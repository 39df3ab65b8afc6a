#include "render/queue.h"

#include "scene/deform.h"

/* A sun's shadows reach this far from the camera, or so many times as far as the nearest caster. */
#define SHADOW_METRES 40.0f
#define SHADOW_TIMES_NEAREST 8.0f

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

static struct queue_item item_for_drawable(const struct scene *scene,
                                           const struct drawable *drawable)
{
	return (struct queue_item){drawable->mesh,
	                           &drawable->material,
	                           drawable,
	                           .bounds = drawable_bounds(scene, drawable),
	                           .mirrored = drawable_mirrored(scene, drawable),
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
			add_item(queue, item_for_drawable(scene, drawable), view);
	array_for_each(piece, &scene->pieces)
		add_item(queue, queue_item_for_piece(piece), view);
	array_sort(&queue->clear, far_to_near);
}

static float radius_of(struct bounds bounds)
{
	return glms_vec3_norm(bounds_half_size(bounds));
}

/* The widest caster if it is flat, as a floor or a wall is, and so does not shade itself. */
static const struct queue_item *find_floor(const struct queue *queue)
{
	const struct queue_item *widest = NULL;

	array_for_each(item, &queue->solid)
		if (item_casts_shadow(item) &&
		    (!widest || radius_of(item->bounds) > radius_of(widest->bounds)))
			widest = item;
	return widest &&
	               glms_vec3_min(bounds_half_size(widest->bounds)) < radius_of(widest->bounds) / 20
	           ? widest
	           : NULL;
}

static float shadow_reach(const struct queue *queue, const struct queue_item *floor, vec3s eye)
{
	float nearest = INFINITY;

	array_for_each(item, &queue->solid)
		if (item != floor && item_casts_shadow(item))
			nearest = fminf(nearest, glms_vec3_distance(eye, bounds_centre(item->bounds)) +
			                             radius_of(item->bounds));
	return fmaxf(SHADOW_METRES, SHADOW_TIMES_NEAREST * nearest);
}

/* A floor casts its shadow only on other things, so their bounds may stand in for its own. */
struct bounds queue_shadow_focus(const struct queue *queue, vec3s eye)
{
	const struct queue_item *floor = find_floor(queue);
	const float reach = shadow_reach(queue, floor, eye);
	struct bounds casters = floor ? floor->bounds : BOUNDS_EMPTY, others = BOUNDS_EMPTY;

	for (int i = 0; i < queue->solid.count + queue->clear.count; i++) {
		const bool solid = i < queue->solid.count;
		const struct queue_item *item =
			solid ? &queue->solid.items[i] : &queue->clear.items[i - queue->solid.count];
		const bool casts = solid && item_casts_shadow(item);

		if (item == floor || !bounds_meet(item->bounds, (struct bounds){eye, eye}, reach))
			continue;
		if (casts)
			casters = bounds_merge(casters, item->bounds);
		if (casts || item->material->lit)
			others = bounds_merge(others, item->bounds);
	}
	return floor && !bounds_empty(others) && radius_of(others) < radius_of(casters) ? others
	                                                                                : casters;
}

const vec4s *queue_rows(struct queue *queue, const struct scene *scene, struct queue_item *item)
{
	const int count = MAX(item->mesh->bones.count, 1);
	mat4s palette[MESH_MAX_BONES];

	if (item->first_row != NO_INDEX)
		return &queue->rows.items[item->first_row];
	if (item->drawable)
		drawable_palette(scene, item->drawable, palette);

	item->first_row = queue->rows.count;
	array_reserve(&queue->rows, queue->rows.count + 3 * count);
	for (int bone = 0; bone < count; bone++) {
		const mat4s rows = glms_mat4_transpose(item->drawable ? palette[bone] : *item->frame);
		for (int i = 0; i < 3; i++)
			queue->rows.items[queue->rows.count++] = rows.col[i];
	}
	return &queue->rows.items[item->first_row];
}
