#include "frame/lighting.h"

#include "load/environment/studio.h"
#include "math/color.h"

/* The studio's mean radiance is the ambient light, plus this share of each other light. */
#define STUDIO_SHARE 0.35f

static vec3s radiance(const struct light *light, vec3s color)
{
	return glms_vec3_scale(color_to_linear(color), light->intensity);
}

static vec4s cone_of(const struct light *light, vec3s direction)
{
	if (light->type == LIGHT_POINT)
		return (vec4s){{0, 0, 0, 1}};

	const float edge = cosf(glm_rad(light->angle));
	const float full = cosf(glm_rad(light->angle * (1 - light->softness)));
	const float steepness = 1 / fmaxf(full - edge, 1e-4f * (1 - edge));
	return glms_vec4(glms_vec3_scale(direction, -steepness), -edge * steepness);
}

static void add_light(struct lighting *lighting, const struct light *light, mat4s world, bool casts)
{
	const vec3s color = radiance(light, light->color);
	const vec3s direction =
		glms_vec3_normalize(mat4_direction(world, glms_vec3_normalize(light->direction)));

	if (light->type == LIGHT_AMBIENT) {
		const vec3s ground =
			light->ground_color.given ? radiance(light, light->ground_color.rgb) : color;
		lighting->ambient[0] = glms_vec3_add(lighting->ambient[0], ground);
		lighting->ambient[1] = glms_vec3_add(lighting->ambient[1], color);
	} else if (light->type == LIGHT_DIRECTIONAL) {
		lighting->directionals[lighting->directional_count++] = (struct directional_light){
			glms_vec4(glms_vec3_negate(direction), 0), glms_vec4(color, 0)};
	} else {
		lighting->punctuals[lighting->punctual_count++] =
			(struct punctual_light){world.col[3], glms_vec4(color, 0), cone_of(light, direction)};
	}

	if (casts) {
		lighting->shadow =
			light->type == LIGHT_SPOT ? SHADOW_FROM_PUNCTUAL : SHADOW_FROM_DIRECTIONAL;
		lighting->shadow_direction = direction;
		lighting->shadow_angle = glm_rad(light->angle);
	}
}

static void add_default_lights(struct lighting *lighting, mat4s camera, bool casts)
{
	static const struct light sky = {
		LIGHT_AMBIENT, {{1, 1, 1}}, {true, {{0.6f, 0.6f, 0.6f}}}, .intensity = 0.32f};
	static const struct light directional = {
		LIGHT_DIRECTIONAL, {{1, 1, 1}}, .intensity = 0.85f, .direction = {{0.35f, -0.6f, -0.8f}}};

	add_light(lighting, &sky, camera, false);
	add_light(lighting, &directional, camera, casts);
}

static const struct scene_light *find_caster(const struct scene *scene)
{
	array_for_each(candidate, &scene->lights) {
		const struct light *light = &candidate->light;
		if ((light->type == LIGHT_DIRECTIONAL || light->type == LIGHT_SPOT) && light->cast_shadow &&
		    light->intensity > 0 && scene_node_visible(scene, candidate->node))
			return candidate;
	}
	return NULL;
}

static void expose(struct lighting *lighting, float exposure)
{
	for (int i = 0; i < COUNT_OF(lighting->ambient); i++)
		lighting->ambient[i] = glms_vec3_scale(lighting->ambient[i], exposure);
	for (int i = 0; i < lighting->directional_count; i++)
		lighting->directionals[i].color =
			glms_vec4_scale(lighting->directionals[i].color, exposure);
	for (int i = 0; i < lighting->punctual_count; i++)
		lighting->punctuals[i].color = glms_vec4_scale(lighting->punctuals[i].color, exposure);
}

/* A lamp inside the box counts as if it were at a corner. The share that arrives goes in steps of
 * 2%, because each change of the studio damages every pixel. */
static vec3s punctual_on(const struct punctual_light *light, struct bounds box)
{
	const vec3s to_light = glms_vec3_sub(glms_vec3(light->position), bounds_centre(box));
	const float cone = glms_vec4_dot(light->cone, glms_vec4(glms_vec3_normalize(to_light), 1));
	const float square = fmaxf(glms_vec3_norm2(to_light), glms_vec3_norm2(bounds_half_size(box)));
	const float share = glm_smoothstep(0, 1, cone) / fmaxf(square, 1e-8f);

	return glms_vec3_scale(glms_vec3(light->color), exp2f(roundf(32 * log2f(share)) / 32));
}

/* The studio takes its brightness and colour from the lights, so it goes dark when they do. */
static vec3s studio_tint(const struct lighting *lighting, struct bounds reflective)
{
	vec3s direct = GLMS_VEC3_ZERO;

	for (int i = 0; i < lighting->directional_count; i++)
		direct = glms_vec3_add(direct, glms_vec3(lighting->directionals[i].color));
	for (int i = 0; i < lighting->punctual_count; i++)
		direct = glms_vec3_add(direct, punctual_on(&lighting->punctuals[i], reflective));
	return vec3_step(glms_vec3_center(lighting->ambient[0], lighting->ambient[1]), direct,
	                 STUDIO_SHARE);
}

struct environment *environment_in_use(const struct surroundings *surroundings)
{
	return surroundings->environment || !surroundings->studio ? surroundings->environment
	                                                          : environment_studio();
}

static void add_environment(struct lighting *lighting, const struct view *view,
                            struct bounds reflective)
{
	const struct surroundings *surroundings = &view->scene->surroundings;
	const float intensity = view->render.environment_intensity;

	if (surroundings->environment) {
		lighting->environment = surroundings->environment;
		lighting->environment_tint = glms_vec3_broadcast(intensity * view->render.exposure);
		lighting->has_irradiance = true;
		environment_turned_irradiance(lighting->environment, view->render.environment_deg,
		                              lighting->irradiance);
		for (int i = 0; i < SH_COEFFICIENTS; i++)
			lighting->irradiance[i] =
				glms_vec3_mul(lighting->irradiance[i], lighting->environment_tint);
	} else if (!bounds_empty(reflective)) {
		lighting->environment = environment_in_use(surroundings);
		lighting->environment_tint = glms_vec3_scale(studio_tint(lighting, reflective), intensity);
	}
}

void lighting_gather(struct lighting *lighting, const struct view *view, struct bounds reflective)
{
	const struct scene *scene = view->scene;
	const bool shadows = view->render.shadows != TOGGLE_OFF;
	const struct scene_light *caster = shadows ? find_caster(scene) : NULL;

	*lighting = (struct lighting){0};
	if (scene->lights.count == 0)
		add_default_lights(lighting, view_camera_matrix(view), shadows);
	if (caster)
		add_light(lighting, &caster->light, scene->worlds.items[caster->node], true);
	array_for_each(other, &scene->lights)
		if (other != caster && other->light.intensity > 0 && scene_node_visible(scene, other->node))
			add_light(lighting, &other->light, scene->worlds.items[other->node], false);
	expose(lighting, view->render.exposure);
	add_environment(lighting, view, reflective);
}
