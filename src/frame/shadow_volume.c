#include "frame/shadow_volume.h"

/* The filter reads texels up to this far away, along the diagonal. */
#define FILTER_TEXELS 3.0f

/* This is how much further surface.vert moves the lookup of an MToon material, at most. */
#define MTOON_OFFSET 0.08f

void shadow_volumes_add(struct shadow_volumes *volumes, struct bounds caster)
{
	struct bounds *casters = volumes->casters;

	if (volumes->added >> volumes->halvings == MOST_VOLUMES) {
		volumes->halvings++;
		volumes->count /= 2;
		for (ptrdiff_t i = 0; i < volumes->count; i++)
			casters[i] = bounds_merge(casters[2 * i], casters[2 * i + 1]);
	}
	if (volumes->added >> volumes->halvings == volumes->count)
		casters[volumes->count++] = caster;
	casters[volumes->count - 1] = bounds_merge(casters[volumes->count - 1], caster);
	volumes->all = volumes->added++ ? bounds_merge(volumes->all, caster) : caster;
}

/* A receiver looks into the map from a little way off its surface, and filters several texels. */
static float blur_around(const struct shadow_view *view, const struct bounds *caster)
{
	const vec4s *columns = view->clip_from_world.col;
	const vec4s away = {{columns[0].w, columns[1].w, columns[2].w, columns[3].w}};
	const float distance = fmaxf(bounds_farthest(caster, away), 0);

	return (view->normal_bias.x + view->normal_bias.y * distance) *
	       (1 + FILTER_TEXELS / NORMAL_BIAS_TEXELS);
}

/* Returns how fast the light's rays carry a point. A spot light's rays diverge. */
static vec3s velocity_of(vec3s point, vec4s light)
{
	return glms_vec3_sub(glms_vec3_scale(point, light.w), glms_vec3(light));
}

struct interval {
	float start, end;
};

/* Keeps only the times at which `speed` * time is at most `room`. */
static void keep_within(struct interval *times, float speed, float room)
{
	if (speed > 0)
		times->end = MIN(times->end, room / speed);
	else if (speed < 0)
		times->start = MAX(times->start, room / speed);
	else if (room < 0)
		times->end = -1;
}

struct bounds shadow_on(const struct shadow_view *view, struct bounds caster,
                        struct bounds receiver, bool is_mtoon)
{
	const struct bounds box =
		bounds_grown(caster, blur_around(view, &caster) + (is_mtoon ? MTOON_OFFSET : 0));
	const vec3s low = velocity_of(box.min, view->light), high = velocity_of(box.max, view->light);
	struct interval times = {0, INFINITY};

	for (int axis = 0; axis < 3; axis++) {
		keep_within(&times, low.raw[axis], receiver.max.raw[axis] - box.min.raw[axis]);
		keep_within(&times, -high.raw[axis], box.max.raw[axis] - receiver.min.raw[axis]);
	}
	if (times.start > times.end)
		return BOUNDS_EMPTY;
	if (times.end == INFINITY)
		return receiver;

	const struct bounds swept = bounds_merge(
		(struct bounds){vec3_step(box.min, low, times.start),
	                    vec3_step(box.max, high, times.start)},
		(struct bounds){vec3_step(box.min, low, times.end), vec3_step(box.max, high, times.end)});
	const vec3s min = glms_vec3_maxv(swept.min, receiver.min);

	/* Rounding must not turn the box of a flat receiver inside out. */
	return (struct bounds){min, glms_vec3_maxv(min, glms_vec3_minv(swept.max, receiver.max))};
}
