#include "scene/animation_curve.h"

#include <glib.h>
#include <string.h>

/* A script's time for a keyframe is rounded to decimal and to nanoseconds, so it may fall short. */
#define STEP_EARLY 1e-6f

/* Returns the last keyframe at or before that time, or else the first. It is a binary search. */
static int key_before(const struct curve *curve, float seconds)
{
	int low = 0, high = curve->key_count - 1;
	while (low < high) {
		const int middle = (low + high + 1) / 2;
		if (curve->times[middle] <= seconds)
			low = middle;
		else
			high = middle - 1;
	}
	return low;
}

static vec4s value_at(const struct curve *curve, int index)
{
	const size_t width = curve_width(curve->part);
	vec4s value = GLMS_VEC4_ZERO_INIT;
	memcpy(value.raw, curve->values + index * width, sizeof(float) * width);
	return value;
}

static vec4s hermite(const struct curve *curve, int before, int after, float t)
{
	const float interval = curve->times[after] - curve->times[before];
	const vec4s ends = glms_vec4_lerp(value_at(curve, 3 * before + 1),
	                                  value_at(curve, 3 * after + 1), t * t * (3 - 2 * t));
	const vec4s tangents = glms_vec4_lerp(value_at(curve, 3 * before + 2),
	                                      glms_vec4_negate(value_at(curve, 3 * after)), t);
	return glms_vec4_muladds(tangents, interval * t * (1 - t), ends);
}

static versors as_rotation(vec4s value)
{
	return glms_quat_normalize((versors){{value.x, value.y, value.z, value.w}});
}

vec4s curve_value(const struct curve *curve, float seconds)
{
	const bool steps = curve->interpolation == INTERPOLATE_STEP;
	const bool cubic = curve->interpolation == INTERPOLATE_CUBIC;
	const int before = key_before(curve, steps ? seconds * (1 + STEP_EARLY) : seconds);
	const int after = MIN(before + 1, curve->key_count - 1);
	const float interval = curve->times[after] - curve->times[before];
	const float t =
		steps || interval <= 0 ? 0 : glm_clamp_zo((seconds - curve->times[before]) / interval);

	if (cubic)
		return hermite(curve, before, after, t);
	if (curve->part != CURVE_ROTATION)
		return glms_vec4_lerp(value_at(curve, before), value_at(curve, after), t);

	const versors blend = rotation_blend(as_rotation(value_at(curve, before)),
	                                     as_rotation(value_at(curve, after)), t);
	return (vec4s){{blend.x, blend.y, blend.z, blend.w}};
}

void curve_sample(const struct curve *curve, float seconds, struct transform *local)
{
	const vec4s value = curve_value(curve, seconds);

	if (curve->part == CURVE_POSITION)
		local->position = glms_vec3(value);
	else if (curve->part == CURVE_SCALE)
		local->scale = glms_vec3(value);
	else if (curve->interpolation == INTERPOLATE_CUBIC)
		local->rotation = as_rotation(value);
	else
		local->rotation = (versors){{value.x, value.y, value.z, value.w}};
}
