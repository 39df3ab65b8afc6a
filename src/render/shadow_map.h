/* The shadow map: what one light sees, as depths. */
#pragma once

#include "render/lighting.h"
#include "render/program.h"

/* Start it zeroed. */
struct shadow_map {
	GLuint texture, framebuffer;
};

struct shadow_view {
	mat4s clip_from_world;
	mat4s map_from_world; /* to depth, and to texels from the first one's centre */
	vec4s light;          /* its place or, with w = 0, the way to it */
	vec2s normal_bias; /* off a surface: a fixed distance, and one for each metre from the light */
};

void shadow_map_finish(struct shadow_map *map);

/* Binds and clears the map for drawing casters, until shadow_map_end binds the surface again. */
bool shadow_map_begin(struct shadow_map *map, struct error *error);
void shadow_map_end(void);

/* Binds the first `count` maps for reading. If `maps` is NULL it unbinds them, for drawing. */
void shadow_maps_bind(const struct shadow_map *maps, int count);

/* The view moves only by whole texels as the casters do, so that shadows do not shimmer. A sun's
 * takes in `focus` and all of the casters that lie in line with it. */
struct shadow_view shadow_view_fit(const struct lighting *lighting, struct bounds casters,
                                   struct bounds focus);
