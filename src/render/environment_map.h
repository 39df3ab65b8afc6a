/* Keeps the GPU's copy of the environment that is reflected. */
#pragma once

#include <GLES2/gl2.h>

#include "scene/environment.h"

/* GLSL ES 3.00 reads the levels as the mipmaps of a cube map. VC4 has no float textures, explicit
 * LOD or seamless cube maps, so GLSL ES 1.00 reads octahedral maps that lie side by side in an
 * 8-bit atlas. A radiance c is stored there as sqrt(c * LIMIT / (KNEE + max(c))). */
#define ATLAS_KNEE 2.0
#define ATLAS_LIMIT 1.004

/* A zeroed map is ready for use. Each texture is made when a program first needs it. */
struct environment_map {
	struct environment *environment; /* The map holds a reference to it. */
	GLuint cube, atlas;
};

void environment_map_finish(struct environment_map *map);

/* Binds the environment to its texture unit, in the form that the program's dialect reads. */
void environment_map_bind(struct environment_map *map, struct environment *environment, bool gles3);

/* Returns the most GPU memory that either form takes. */
int64_t environment_map_bytes(const struct environment *environment);
