#include "frame/shadow_volume.h"

/* A slanting volume is bounded more tightly by several boxes than by one. */
enum { STEPS = 4 };

/* The filter reads texels up to this far away, along the diagonal. */
#define FILTER_TEXELS 3.0f

/* This is how far surface.vert moves the lookup of an MToon material, at most. */
#define MTOON_OFFSET 0.08f

struct shadow_volumes shadow_volumes_for(const struct draw_list *list, struct tiling tiling)
{
	const struct pass *pass = &list->passes[PASS_COLOR];
	struct shadow_volumes volumes = {list, tiling, BOUNDS_EMPTY};

	for (int i = 0; i < pass->draw_count; i++) {
		const struct draw *draw = &list->draws.items[pass->first_draw + i];
		const struct queue_item *const *items = &list->instances.items[draw->first_instance];
		if (!draw->variant.shadow)
			continue;

		for (int j = 0; j < draw->instance_count; j++)
			volumes.receivers = bounds_merge(
				volumes.receivers,
				bounds_grown(items[j]->bounds, draw_overhang(list, draw, items[j]).metres));
		volumes.has_unbounded_receiver |= material_moves_vertices(items[0]->material);
		if (draw->variant.mtoon)
			volumes.lookup_offset = MTOON_OFFSET;
	}
	return volumes;
}

/* A receiver looks into the map from a little way off its surface, and filters several texels. */
static float blur_around(const struct shadow_volumes *volumes, const struct bounds *box)
{
	const struct shadow_view *view = &volumes->list->shadow;
	const float distance = bounds_farthest(box, glms_mat4_transpose(view->clip_from_world).col[3]);
	const float bias = view->normal_bias.x + view->normal_bias.y * fmaxf(distance, 0);

	return volumes->lookup_offset + bias * (1 + FILTER_TEXELS / NORMAL_BIAS_TEXELS);
}

/* Returns where the light's rays have carried a corner after `time`. A spot light's rays diverge.
 */
static vec3s carried(vec3s corner, vec4s light, float time)
{
	return vec3_step(corner, glms_vec3_sub(glms_vec3_scale(corner, light.w), glms_vec3(light)),
	                 time);
}

static struct bounds box_at(struct bounds box, vec4s light, float time)
{
	return (struct bounds){carried(box.min, light, time), carried(box.max, light, time)};
}

/* Returns the time at which the carried box has left the receivers for good, or infinity. */
static float time_of_leaving(struct bounds box, vec4s light, struct bounds receivers)
{
	const struct bounds later = box_at(box, light, 1);
	float time = INFINITY;

	for (int axis = 0; axis < 3; axis++) {
		const float min = box.min.raw[axis], rise = later.min.raw[axis] - min;
		const float max = box.max.raw[axis], fall = max - later.max.raw[axis];

		if (rise > 0)
			time = fminf(time, (receivers.max.raw[axis] - min) / rise);
		if (fall > 0)
			time = fminf(time, (max - receivers.min.raw[axis]) / fall);
	}
	return time;
}

void shadow_volume_add(const struct shadow_volumes *volumes, struct bounds box, bool unbounded,
                       struct tile_region *region)
{
	const struct draw_list *list = volumes->list;
	const struct bounds start = bounds_grown(box, blur_around(volumes, &box));
	const float step = time_of_leaving(start, list->shadow.light, volumes->receivers) / STEPS;

	if (unbounded || volumes->has_unbounded_receiver || step == INFINITY) {
		region_add(region, tiling_whole(volumes->tiling));
		return;
	}
	for (int i = 0; step >= 0 && i < STEPS; i++) {
		const struct bounds swept =
			bounds_merge(box_at(start, list->shadow.light, (float)i * step),
		                 box_at(start, list->shadow.light, (float)(i + 1) * step));
		const struct bounds shaded = {glms_vec3_maxv(swept.min, volumes->receivers.min),
		                              glms_vec3_minv(swept.max, volumes->receivers.max)};

		if (bounds_meet(swept, volumes->receivers, 0))
			region_add(region,
			           tiling_project(volumes->tiling, &list->passes[PASS_COLOR].clip_from_world,
			                          shaded, 0));
	}
}
