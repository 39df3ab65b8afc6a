#include "render/casters.h"

/* A sun's shadows reach this far from the camera, or so many times as far as the nearest caster. */
#define SHADOW_METRES 40.0f
#define SHADOW_TIMES_NEAREST 8.0f

static void add_opacity(struct shadow_layers *layers, float opacity)
{
	for (int i = 1; i < layers->count; i++) {
		const float held = layers->opacities[i];
		if (opacity == held)
			return;
		layers->opacities[i] = fmaxf(held, opacity);
		opacity = fminf(held, opacity);
	}
	if (layers->count < SHADOW_MAPS)
		layers->opacities[layers->count++] = opacity;
}

struct shadow_layers casters_layers(const struct scene *scene)
{
	struct shadow_layers layers = {1, {1}};

	array_for_each(drawable, &scene->drawables) {
		const struct material *material = &drawable->material;
		if (material->opacity < 1 && material->opacity > 0 && drawable->mesh &&
		    casts_shadow(drawable->mesh, material) && scene_node_visible(scene, drawable->node))
			add_opacity(&layers, material->opacity);
	}
	return layers;
}

int shadow_layers_find(const struct shadow_layers *layers, float opacity)
{
	int layer = 0;
	while (layer + 1 < layers->count && opacity <= layers->opacities[layer + 1])
		layer++;
	return layer;
}

struct bounds casters_bounds(const struct queue *queue)
{
	struct bounds casters = BOUNDS_EMPTY;

	array_for_each(caster, &queue->casters)
		casters = bounds_merge(casters, (*caster)->bounds);
	return casters;
}

static float radius_of(struct bounds bounds)
{
	return glms_vec3_norm(bounds_half_size(bounds));
}

/* A shadow ends where it leaves the bounds of everything that could receive it. */
static bool shadow_is_in_view(const struct queue_item *caster, vec3s direction, struct bounds scene,
                              const struct frustum *view)
{
	const struct bounds box = caster->bounds;
	float length = 2 * radius_of(scene);

	for (int axis = 0; axis < 3; axis++) {
		const float step = direction.raw[axis];
		if (step != 0)
			length = fminf(length, step > 0 ? (scene.max.raw[axis] - box.min.raw[axis]) / step
			                                : (scene.min.raw[axis] - box.max.raw[axis]) / step);
	}
	const struct bounds swept =
		bounds_merge(box, (struct bounds){vec3_step(box.min, direction, length),
	                                      vec3_step(box.max, direction, length)});
	return !item_keeps_to_bounds(caster) || frustum_touches(view, &swept);
}

/* Returns the widest caster if it is flat, as a floor or a wall is, and so does not shade itself.
 */
static const struct queue_item *find_floor(const struct queue *queue)
{
	const struct queue_item *widest = NULL;

	array_for_each(caster, &queue->casters)
		if (!widest || radius_of((*caster)->bounds) > radius_of(widest->bounds))
			widest = *caster;
	return widest &&
	               glms_vec3_min(bounds_half_size(widest->bounds)) < radius_of(widest->bounds) / 20
	           ? widest
	           : NULL;
}

static float shadow_reach(const struct queue *queue, const struct queue_item *floor, vec3s eye)
{
	float nearest = INFINITY;

	array_for_each(caster, &queue->casters)
		if (*caster != floor)
			nearest = fminf(nearest, glms_vec3_distance(eye, bounds_centre((*caster)->bounds)) +
			                             radius_of((*caster)->bounds));
	return fmaxf(SHADOW_METRES, SHADOW_TIMES_NEAREST * nearest);
}

static const struct queue_item *item_at(const struct queue *queue, int index)
{
	return index < queue->solid.count ? &queue->solid.items[index]
	                                  : &queue->clear.items[index - queue->solid.count];
}

/* A floor casts its shadow only on other things, so their bounds may stand in for its own. */
struct bounds casters_focus(const struct queue *queue, vec3s direction, vec3s eye,
                            const struct frustum *view)
{
	const int count = queue->solid.count + queue->clear.count;
	const struct queue_item *floor = find_floor(queue);
	const float reach = shadow_reach(queue, floor, eye);
	struct bounds scene = BOUNDS_EMPTY, others = BOUNDS_EMPTY;
	struct bounds casters = floor ? floor->bounds : BOUNDS_EMPTY;

	for (int i = 0; i < count; i++)
		scene = bounds_merge(scene, item_at(queue, i)->bounds);
	for (int i = 0; i < count; i++) {
		const struct queue_item *item = item_at(queue, i);
		if (item == floor || !bounds_meet(item->bounds, (struct bounds){eye, eye}, reach) ||
		    !shadow_is_in_view(item, direction, scene, view))
			continue;
		if (item->casts)
			casters = bounds_merge(casters, item->bounds);
		if (item->casts || item->material->lit)
			others = bounds_merge(others, item->bounds);
	}
	if (floor && !bounds_empty(others) && radius_of(others) < radius_of(casters))
		return others;
	return bounds_empty(casters) ? casters_bounds(queue) : casters;
}
