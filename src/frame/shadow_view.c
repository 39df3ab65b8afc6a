/* Fits a light's view to the shadow casters. */
#include "frame/shadows.h"

/* A directional light's shadows reach this far from the camera, or this many times as far as the
 * nearest caster if that is more. */
#define SHADOW_METRES 40.0f
#define SHADOW_TIMES_NEAREST 8.0f

/* A shadow stops counting when it is outside the view by this share of its caster's distance. */
#define VIEW_MARGIN 0.4f

#define BORDER 1.02f

/* A depth that takes fewer steps than this to cross a texel's width would add visible bias. */
enum { DEPTH_STEPS_A_TEXEL = 12 };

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
	float radius = -INFINITY;

	array_for_each(caster, &queue->casters) {
		const float own = radius_of((*caster)->bounds);
		widest = own > radius ? *caster : widest;
		radius = MAX(radius, own);
	}
	return widest && glms_vec3_min(bounds_half_size(widest->bounds)) < radius / 20 ? widest : NULL;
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
	float least = INFINITY;

	array_for_each(caster, &queue->casters) {
		const float own = *caster == floor ? INFINITY : far_side(*caster, eye);
		nearest = own < least ? *caster : nearest;
		least = MIN(least, own);
	}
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

/* Returns the region on which a directional light's map should spend its texels. A floor casts its
 * shadow only on other things, so their bounds may stand in for its own. */
static struct bounds find_focus(const struct queue *queue, vec3s direction,
                                const struct frustum *view)
{
	const vec3s eye = mat4_origin(view_camera_matrix(queue->view));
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

/* Rounds up in steps of 41%, so that a size changes seldom. */
static float coarse_ceiling(float length)
{
	return exp2f(ceilf(2 * log2f(fmaxf(length, 1e-6f))) / 2);
}

/* Returns the multiple of `unit` within `slack` of `value` that is a multiple of the most powers of
 * two. It stays the same for as long as any choice can, and depends on no earlier frame. */
static float roundest_near(float value, float slack, float unit)
{
	for (int power = ilogbf(fmaxf(4 * slack / unit, 1)); power > 0; power--) {
		const float step = ldexpf(unit, power), multiple = roundf(value / step) * step;
		if (fabsf(multiple - value) <= slack)
			return multiple;
	}
	return roundf(value / unit) * unit;
}

/* The view covers `focus` and all casters in line with it. It is snapped to whole texels, so that
 * shadows do not shimmer as the casters move. It moves seldom, since that damages every pixel. */
static struct shadow_view fit_directional(mat4s rotation, struct bounds casters,
                                          struct bounds focus)
{
	const struct bounds all = bounds_transform(casters, &rotation);
	struct bounds seen = bounds_transform(focus, &rotation);
	seen.max.z = fmaxf(seen.max.z, all.max.z);

	const vec3s half = bounds_half_size(seen);
	const float radius = coarse_ceiling(BORDER * fmaxf(half.x, half.y));
	const float texel = 2 * radius / SHADOW_SIZE, depth = coarse_ceiling(half.z + radius);

	const vec3s middle = bounds_centre(seen);
	const vec3s centre = VEC3(roundest_near(middle.x, radius - BORDER * half.x, texel),
	                          roundest_near(middle.y, radius - BORDER * half.y, texel),
	                          roundest_near(middle.z, depth - half.z - radius / 2, texel));

	const mat4s projection = glms_ortho(centre.x - radius, centre.x + radius, centre.y - radius,
	                                    centre.y + radius, -centre.z - depth, -centre.z + depth);
	return (struct shadow_view){.clip_from_world = glms_mat4_mul(projection, rotation),
	                            .normal_bias.x = NORMAL_BIAS_TEXELS * texel,
	                            .fits_16_bits =
	                                2 * depth / UINT16_MAX <= texel / DEPTH_STEPS_A_TEXEL};
}

static struct shadow_view fit_punctual(mat4s rotation, vec3s position, float angle,
                                       struct bounds casters)
{
	const mat4s view = glms_translate(rotation, glms_vec3_negate(position));
	const float far = coarse_ceiling(-BORDER * bounds_transform(casters, &view).min.z);
	const float near = far / 256, half = BORDER * tanf(angle);
	const mat4s projection =
		glms_frustum(-half * near, half * near, -half * near, half * near, near, far);

	return (struct shadow_view){.clip_from_world = glms_mat4_mul(projection, view),
	                            .normal_bias.y = NORMAL_BIAS_TEXELS * 2 * half / SHADOW_SIZE};
}

struct shadow_view shadow_view_fit(const struct lighting *lighting, const struct queue *queue,
                                   const struct frustum *camera)
{
	const bool directional = lighting->shadow == SHADOW_FROM_DIRECTIONAL;
	const vec4s light =
		directional ? lighting->directionals[0].to_light : lighting->punctuals[0].position;
	const mat4s rotation =
		glms_quat_mat4(rotation_inverse(rotation_looking(lighting->shadow_direction)));
	const vec3s half = VEC3(SHADOW_SIZE / 2.0f, SHADOW_SIZE / 2.0f, 0.5f);
	const vec3s middle = glms_vec3_sub(half, VEC3(0.5f, 0.5f, 0));
	struct bounds casters = BOUNDS_EMPTY;

	array_for_each(caster, &queue->casters)
		casters = bounds_merge(casters, (*caster)->bounds);

	struct shadow_view view =
		directional ? fit_directional(rotation, casters,
	                                  find_focus(queue, lighting->shadow_direction, camera))
					: fit_punctual(rotation, glms_vec3(light), lighting->shadow_angle, casters);
	view.light = light;
	view.map_from_world =
		glms_mat4_mul(glms_scale(glms_translate_make(middle), half), view.clip_from_world);
	return view;
}
