/* Fits a light's view to the shadow casters. */
#pragma once

#include "frame/lighting.h"

enum { SHADOW_SIZE = 1024 };

struct shadow_view {
	mat4s clip_from_world;
	mat4s map_from_world; /* It gives the depth, and texels from the first texel's centre. */
	vec4s light;          /* The light's position or, with w = 0, the direction to it. */
	vec2s normal_bias;    /* A fixed offset, and one for each metre from the light. */
};

/* A directional light's view covers `focus` and all casters in line with it,
 * and is snapped to whole texels so that shadows do not shimmer as the casters move. */
struct shadow_view shadow_view_fit(const struct lighting *lighting, struct bounds casters,
                                   struct bounds focus);
