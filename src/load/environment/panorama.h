/* Holds an equirectangular panorama in linear light, and makes an environment of it. */
#pragma once

#include "scene/environment.h"

/* Row 0 is straight up. The middle column is +X, and +Z is a quarter of the width to its right. */
struct panorama {
	struct size size;
	vec3s *pixels; /* They are owned. */
};

/* Returns a black panorama for a picture of that size, with each side reduced to at most that of a
 * panorama which is `most_width` wide. */
struct panorama panorama_create(struct size from, int most_width);
void panorama_finish(struct panorama *panorama);

/* Adds row `y` of the picture, with a box filter. Rows may come in any order. */
void panorama_add_row(struct panorama *panorama, struct size from, int y, const vec3s *row);

/* Returns the unit vector at an azimuth from +X towards +Z and an elevation, which are both given
 * as their cosine and sine. */
static inline vec3s panorama_direction(vec2s azimuth, vec2s elevation)
{
	return VEC3(azimuth.x * elevation.x, elevation.y, azimuth.y * elevation.x);
}

/* Returns the cosine and sine of the azimuth of each of `count` columns. The caller frees them. */
vec2s *panorama_azimuths(int count);

/* Returns the cosine and sine of the elevation of one of `count` rows. */
vec2s panorama_elevation(int row, int count);

/* Returns the pixels for a texture: tone-mapped with Khronos PBR Neutral, and in sRGB. */
GBytes *panorama_tone_map(const struct panorama *panorama);

/* Returns a reference to an environment whose background is at most `max_texture` wide. */
struct environment *panorama_to_environment(const struct panorama *panorama, int max_texture);
