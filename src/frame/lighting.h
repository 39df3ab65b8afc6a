/* Gathers a scene's environment and its ambient, directional and punctual (point and spot) lights
 * as shader uniforms. */
#pragma once

#include "base/limit.h"
#include "scene/view.h"

enum shadow_source { SHADOW_NONE, SHADOW_FROM_DIRECTIONAL, SHADOW_FROM_PUNCTUAL };

struct directional_light {
	vec4s to_light, color;
};

struct punctual_light {
	vec4s position, color;
	vec4s cone; /* Its dot with (direction to the light, 1) is 0 at the edge, 1 at full light. */
};

/* Colours are linear, and include the exposure. The light that casts shadows is the first of its
 * kind. */
struct lighting {
	vec3s ambient[2]; /* The hemisphere light's colours from below and from above. */
	struct directional_light directionals[LIMIT_LIGHTS];
	struct punctual_light punctuals[LIMIT_LIGHTS];
	int directional_count, punctual_count;

	/* The environment that glossy things reflect, or NULL. Only a file's gives irradiance too. */
	struct environment *environment;
	vec3s environment_tint;
	bool has_irradiance;
	vec3s irradiance[SH_COEFFICIENTS];

	enum shadow_source shadow;
	vec3s shadow_direction;
	float shadow_angle; /* The half angle of a spot light's cone, in radians. */
};

/* A scene with no lights gets a soft sky and a directional light over the camera's left
 * shoulder. The studio is as bright as the light that reaches the box `reflective`. */
void lighting_gather(struct lighting *lighting, const struct view *view, struct bounds reflective);

/* Returns the file's environment, the studio or NULL. */
struct environment *environment_in_use(const struct surroundings *surroundings);
