#include "frame/shadow_view.h"

#define NORMAL_BIAS_TEXELS 1.8f

#define BORDER 1.02f

/* Rounds up in steps of 41%, so that a size changes seldom. */
static float coarse_ceiling(float length)
{
	return exp2f(ceilf(2 * log2f(fmaxf(length, 1e-6f))) / 2);
}

static struct shadow_view fit_directional(mat4s rotation, struct bounds casters,
                                          struct bounds focus)
{
	const struct bounds all = bounds_transform(casters, &rotation);
	struct bounds seen = bounds_transform(focus, &rotation);
	seen.max.z = fmaxf(seen.max.z, all.max.z);

	const vec3s half = bounds_half_size(seen);
	const float radius = coarse_ceiling(BORDER * fmaxf(half.x, half.y));
	const float texel = 2 * radius / SHADOW_SIZE, depth = coarse_ceiling(half.z + radius);

	vec3s centre = bounds_centre(seen);
	centre.x = roundf(centre.x / texel) * texel;
	centre.y = roundf(centre.y / texel) * texel;

	const mat4s projection = glms_ortho(centre.x - radius, centre.x + radius, centre.y - radius,
	                                    centre.y + radius, -centre.z - depth, -centre.z + depth);
	return (struct shadow_view){.clip_from_world = glms_mat4_mul(projection, rotation),
	                            .normal_bias.x = NORMAL_BIAS_TEXELS * texel};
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

struct shadow_view shadow_view_fit(const struct lighting *lighting, struct bounds casters,
                                   struct bounds focus)
{
	const bool directional = lighting->shadow == SHADOW_FROM_DIRECTIONAL;
	const vec4s light =
		directional ? lighting->directionals[0].to_light : lighting->punctuals[0].position;
	const mat4s rotation =
		glms_quat_mat4(rotation_inverse(rotation_looking(lighting->shadow_direction)));
	const vec3s half = VEC3(SHADOW_SIZE / 2.0f, SHADOW_SIZE / 2.0f, 0.5f);
	const vec3s middle = glms_vec3_sub(half, VEC3(0.5f, 0.5f, 0));

	struct shadow_view view =
		directional ? fit_directional(rotation, casters, focus)
					: fit_punctual(rotation, glms_vec3(light), lighting->shadow_angle, casters);
	view.light = light;
	view.map_from_world =
		glms_mat4_mul(glms_scale(glms_translate_make(middle), half), view.clip_from_world);
	return view;
}
