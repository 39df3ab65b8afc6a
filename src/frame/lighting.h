/* Gathers a scene's ambient, directional and punctual (point and spot) lights as shader
 * uniforms. */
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

/* Colours are linear. The light that casts shadows is the first of its kind. */
struct lighting {
	vec3s ambient[2]; /* The hemisphere light's colours from below and from above. */
	struct directional_light directionals[LIMIT_LIGHTS];
	struct punctual_light punctuals[LIMIT_LIGHTS];
	int directional_count, punctual_count;

	enum shadow_source shadow;
	vec3s shadow_direction;
	float shadow_angle; /* The half angle of a spot light's cone, in radians. */
};

/* A scene with no lights gets a soft sky and a directional light over the camera's left
 * shoulder. */
void lighting_gather(struct lighting *lighting, const struct view *view);
