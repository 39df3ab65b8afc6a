/* A scene's lights, in the form that the shaders take. */
#pragma once

#include "base/limit.h"
#include "scene/scene.h"

enum shadow_source { SHADOW_NONE, SHADOW_FROM_DIRECTIONAL, SHADOW_FROM_PUNCTUAL };

struct directional_light {
	vec4s to_light, color;
};

struct punctual_light {
	vec4s position, color;
	vec4s cone; /* dotted with (the way to the light, 1): 0 at its edge, 1 where it is full */
};

/* Colours are linear. The light that casts shadows is the first of its kind. */
struct lighting {
	vec3s ambient[2]; /* from below and from above */
	struct directional_light directionals[LIMIT_LIGHTS];
	struct punctual_light punctuals[LIMIT_LIGHTS];
	int directional_count, punctual_count;

	enum shadow_source shadow;
	vec3s shadow_direction;
	float shadow_angle; /* a lamp's, in radians */
};

/* A scene with no lights gets a soft sky and a sun over the camera's left shoulder. */
void lighting_gather(struct lighting *lighting, const struct scene *scene);
