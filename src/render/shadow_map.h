/* Manages the depth textures for PCF shadow mapping, and fits the light's view to the casters. */
#pragma once

#include "render/lighting.h"
#include "render/program.h"

/* A zeroed map is ready for use. */
struct shadow_map {
	GLuint texture, framebuffer;
};

struct shadow_view {
	mat4s clip_from_world;
	mat4s map_from_world; /* It gives the depth, and texels from the first texel's centre. */
	vec4s light;          /* The light's position or, with w = 0, the direction to it. */
	vec2s normal_bias;    /* A fixed offset, and one for each metre from the light. */
};

void shadow_map_finish(struct shadow_map *map);

/* Binds and clears the map for drawing casters, until shadow_map_end binds the surface again. */
bool shadow_map_begin(struct shadow_map *map, struct error *error);
void shadow_map_end(void);

/* Binds the first `count` maps for reading. If `maps` is NULL it unbinds them, for drawing. */
void shadow_maps_bind(const struct shadow_map *maps, int count);

/* Fits the light's view. A directional light's view covers `focus` and all casters in line with it,
 * and is snapped to whole texels so that shadows do not shimmer as the casters move. */
struct shadow_view shadow_view_fit(const struct lighting *lighting, struct bounds casters,
                                   struct bounds focus);
