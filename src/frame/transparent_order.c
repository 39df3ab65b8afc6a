/* Sorts the blended items from far to near, by the painter's algorithm. A fading node needs more
 * care: it writes depth, and would cut its silhouette out of whatever is drawn behind it later. */
#include "frame/render_queue.h"

/* Boxes that overlap by less than this share of the fading one only touch, as feet do a floor. */
#define TOUCH_SHARE 0.1f

enum order { ORDER_ANY, ORDER_BEFORE, ORDER_AFTER };

static bool far_to_near(const struct queue_item *a, const struct queue_item *b)
{
	return a->depth != b->depth ? a->depth > b->depth : a->order < b->order;
}

static bool by_fade_step(const struct queue_item *a, const struct queue_item *b)
{
	return a->fade_step != b->fade_step ? a->fade_step > b->fade_step : far_to_near(a, b);
}

/* This is Shell's sort, because qsort allocates memory. */
static void sort_items(struct queue_item *items, int count,
                       bool (*precedes)(const struct queue_item *, const struct queue_item *))
{
	for (int gap = count; gap > 1;) {
		gap = gap < 5 ? 1 : (5 * gap - 1) / 11;
		for (int i = gap, at; i < count; i++) {
			const struct queue_item item = items[i];
			for (at = i; at >= gap && precedes(&item, &items[at - gap]); at -= gap)
				items[at] = items[at - gap];
			items[at] = item;
		}
	}
}

/* A fade is sorted by its far side when it is nearly opaque, and by its near side when it is nearly
 * gone. So neither end of the fade shows a jump. */
void transparent_order_end_node(struct queue *queue, int first)
{
	struct fade fade = {first, queue->transparent.count - first, BOUNDS_EMPTY};

	for (int i = first; i < queue->transparent.count; i++)
		if (queue->transparent.items[i].fade_step == FADE_PREPASS)
			fade.bounds = bounds_merge(fade.bounds, queue->transparent.items[i].bounds);
	if (bounds_empty(fade.bounds))
		return;

	const struct bounds seen = bounds_transform(fade.bounds, &queue->view_from_world);
	fade.near = -seen.max.z;
	fade.far = -seen.min.z;
	fade.opacity = queue->transparent.items[first].material->opacity;
	fade.depth = glm_lerp(fade.near, fade.far, fade.opacity);
	array_append(&queue->fades, fade);
}

/* Of two boxes with a plane between them, the one on the eye's side is drawn later. */
static enum order order_by_plane(struct bounds other, struct bounds fade, vec3s eye)
{
	for (int axis = 0; axis < 3; axis++) {
		const float slack = TOUCH_SHARE * (fade.max.raw[axis] - fade.min.raw[axis]);

		if (other.max.raw[axis] <= fade.min.raw[axis] + slack)
			return eye.raw[axis] < other.max.raw[axis] ? ORDER_AFTER : ORDER_BEFORE;
		if (other.min.raw[axis] >= fade.max.raw[axis] - slack)
			return eye.raw[axis] > other.min.raw[axis] ? ORDER_AFTER : ORDER_BEFORE;
	}
	return ORDER_ANY;
}

static bool contains(struct bounds outer, struct bounds inner)
{
	const struct bounds both = bounds_merge(outer, inner);
	return glms_vec3_eqv(both.min, outer.min) && glms_vec3_eqv(both.max, outer.max);
}

/* Where the item and the fade intersect, either order is wrong for some pixels. Drawing the item
 * later is the lesser error while the fade is more than half opaque. */
static enum order order_of_item(const struct queue_item *item, const struct fade *fade,
                                const struct view *view)
{
	const enum order by_plane =
		order_by_plane(item->bounds, fade->bounds, mat4_origin(view_camera_matrix(view)));
	const enum cull cull = material_raster(item->material, &view->render).cull;

	if (by_plane != ORDER_ANY)
		return by_plane;
	if (item->drawable && item->drawable->convex && cull != CULL_NONE &&
	    contains(item->bounds, fade->bounds))
		return cull == CULL_FRONT ? ORDER_BEFORE : ORDER_AFTER;
	return fade->opacity < 0.5f ? ORDER_BEFORE : ORDER_AFTER;
}

/* Moves the item's depth to the correct side of each fade whose depths overlap its own. If two
 * fades disagree, the item is drawn first, which leaves no hole. */
static void order_item(struct queue_item *item, const struct queue *queue)
{
	const struct bounds seen = bounds_transform(item->bounds, &queue->view_from_world);
	float least = -INFINITY;

	array_for_each(fade, &queue->fades) {
		if (-seen.max.z > fade->far || -seen.min.z < fade->near)
			continue;
		if (order_of_item(item, fade, queue->view) == ORDER_BEFORE)
			least = fmaxf(least, nextafterf(fade->depth, INFINITY));
		else
			item->depth = fminf(item->depth, nextafterf(fade->depth, -INFINITY));
	}
	item->depth = fmaxf(item->depth, least);
}

static int opaque_first(const void *a, const void *b)
{
	const struct fade *first = a, *second = b;
	return floats_ascending(&second->opacity, &first->opacity) ?: first->first - second->first;
}

/* Of two fades that pass through each other, the more opaque goes first. The hole that it leaves in
 * the other is then faint. */
static void order_fades(struct queue *queue)
{
	struct fade *fades = queue->fades.items;

	array_sort(&queue->fades, opaque_first);
	for (int i = 1; i < queue->fades.count; i++)
		for (int other = 0; fades[other].opacity > fades[i].opacity; other++)
			if (bounds_meet(fades[other].bounds, fades[i].bounds, 0))
				fades[i].depth = fminf(fades[i].depth, nextafterf(fades[other].depth, -INFINITY));
}

/* A fade's steps stay together, and its translucent parts come no earlier. */
static void order_steps(struct queue *queue, const struct fade *fade)
{
	struct queue_item *items = queue->transparent.items + fade->first;

	sort_items(items, fade->count, by_fade_step);
	for (int i = 0; i < fade->count; i++) {
		items[i].depth =
			items[i].fade_step == FADE_NONE ? fminf(items[i].depth, fade->depth) : fade->depth;
		items[i].order = fade->first + i;
		items[i].in_fade = true;
	}
}

void transparent_order_sort(struct queue *queue)
{
	order_fades(queue);
	array_for_each(fade, &queue->fades)
		order_steps(queue, fade);
	array_for_each(item, &queue->transparent)
		if (queue->fades.count > 0 && !item->in_fade && isfinite(item->depth))
			order_item(item, queue);
	sort_items(queue->transparent.items, queue->transparent.count, far_to_near);
}
