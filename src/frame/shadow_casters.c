#include "frame/shadow_casters.h"

/* A directional light's shadows reach this far from the camera, or this many times as far as the
 * nearest caster if that is more. */
#define SHADOW_METRES 40.0f
#define SHADOW_TIMES_NEAREST 8.0f

/* A shadow stops counting when it is outside the view by this share of its caster's distance. */
#define VIEW_MARGIN 0.4f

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

/* Returns the box around a caster and its shadow, which ends where it leaves the scene. */
static struct bounds shadow_bounds(struct bounds box, vec3s direction, struct bounds scene)
{
	float length = 2 * radius_of(scene);

	for (int axis = 0; axis < 3; axis++) {
		const float step = direction.raw[axis];
		if (step != 0)
			length = fminf(length, step > 0 ? (scene.max.raw[axis] - box.min.raw[axis]) / step
			                                : (scene.min.raw[axis] - box.max.raw[axis]) / step);
	}
	return bounds_merge(box, (struct bounds){vec3_step(box.min, direction, length),
	                                         vec3_step(box.max, direction, length)});
}

/* Returns 1 for an item whose shadow is in view. That falls to 0 as the shadow moves away, so the
 * map's resolution does not jump when something crosses the picture's edge. */
static float weight_in_view(const struct queue_item *item, vec3s direction, struct bounds scene,
                            vec3s eye, const struct frustum *view)
{
	const struct bounds shadow = shadow_bounds(item->bounds, direction, scene);
	if (!item_keeps_to_bounds(item) || frustum_touches(view, &shadow))
		return 1;

	const float margin = VIEW_MARGIN * glms_vec3_distance(eye, bounds_centre(item->bounds));
	return fmaxf(1 - frustum_distance(view, &shadow) / margin, 0);
}

/* Returns the widest caster if it is flat like a floor or a wall, and so cannot shadow itself. */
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

static float far_side(const struct queue_item *item, vec3s eye)
{
	return glms_vec3_distance(eye, bounds_centre(item->bounds)) + radius_of(item->bounds);
}

/* Returns the nearest caster other than the floor, or the floor if there is no other. */
static const struct queue_item *find_nearest(const struct queue *queue,
                                             const struct queue_item *floor, vec3s eye)
{
	const struct queue_item *nearest = queue->casters.items[0];

	array_for_each(caster, &queue->casters)
		if (*caster != floor &&
		    (nearest == floor || far_side(*caster, eye) < far_side(nearest, eye)))
			nearest = *caster;
	return nearest;
}

static const struct queue_item *item_at(const struct queue *queue, int index)
{
	return index < queue->opaque.count ? &queue->opaque.items[index]
	                                   : &queue->transparent.items[index - queue->opaque.count];
}

/* Returns the box, shrunk towards a point until it has `weight` of its size. */
static struct bounds shrunk(struct bounds box, vec3s towards, float weight)
{
	return (struct bounds){glms_vec3_lerp(towards, box.min, weight),
	                       glms_vec3_lerp(towards, box.max, weight)};
}

/* A floor casts its shadow only on other things, so their bounds may stand in for its own. */
struct bounds casters_focus(const struct queue *queue, vec3s direction, vec3s eye,
                            const struct frustum *view)
{
	const int count = queue->opaque.count + queue->transparent.count;
	const struct queue_item *floor = find_floor(queue);
	const struct queue_item *nearest = find_nearest(queue, floor, eye);
	const float reach = fmaxf(SHADOW_METRES, SHADOW_TIMES_NEAREST * far_side(nearest, eye));
	struct bounds scene = BOUNDS_EMPTY, others = BOUNDS_EMPTY;
	struct bounds casters = floor ? floor->bounds : BOUNDS_EMPTY;

	for (int i = 0; i < count; i++)
		scene = bounds_merge(scene, item_at(queue, i)->bounds);
	for (int i = 0; i < count; i++) {
		const struct queue_item *item = item_at(queue, i);
		if (item == floor || !bounds_meet(item->bounds, (struct bounds){eye, eye}, reach))
			continue;

		/* The nearest caster always counts, or the focus could shrink to a point. */
		const float weight = item == nearest || nearest == floor
		                         ? 1
		                         : weight_in_view(item, direction, scene, eye, view);
		const struct bounds box = shrunk(item->bounds, bounds_centre(nearest->bounds), weight);
		if (item->casts)
			casters = bounds_merge(casters, box);
		if (item->casts || item->material->shading != SHADING_UNLIT)
			others = bounds_merge(others, box);
	}
	return floor && !bounds_empty(others) && radius_of(others) < radius_of(casters) ? others
	                                                                                : casters;
}
