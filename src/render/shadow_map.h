/* Manages the depth textures for PCF shadow mapping. */
#pragma once

#include <GLES2/gl2.h>

#include "base/error.h"

/* A zeroed map is ready for use. */
struct shadow_map {
	GLuint texture, framebuffer;
};

void shadow_map_finish(struct shadow_map *map);

/* Binds and clears the map for drawing casters, until shadow_map_end binds the surface again. */
bool shadow_map_begin(struct shadow_map *map, struct error *error);
void shadow_map_end(void);

/* Binds the first `count` maps for reading. If `maps` is NULL it unbinds them, for drawing. */
void shadow_maps_bind(const struct shadow_map *maps, int count);
