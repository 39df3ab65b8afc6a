/* An environment is the distant light from every direction, prefiltered for image-based lighting.
 */
#pragma once

#include "scene/material.h"

/* A file's environment has this side. The built-in studio's is smaller. */
enum { ENVIRONMENT_SIDE = 256, ENVIRONMENT_LEVELS = 5 };

enum { SH_1, SH_X, SH_Y, SH_Z, SH_XY, SH_YZ, SH_ZX, SH_XX_ZZ, SH_YY, SH_COEFFICIENTS };

#define RGB9E5_MAX 65408.0f

struct environment {
	struct resource resource;

	/* The radiance, as octahedral maps in the texel format RGB9_E5. Each level has half the side of
	 * the one before, which it follows in memory. Rows run from v = 0. */
	int side;
	const uint32_t *texels;
	GBytes *storage; /* It owns the texels. */

	/* The irradiance over pi, as spherical harmonics. These are the factors of the normal's 1, x,
	 * y, z, xy, yz, zx, x*x - z*z and y*y. A uniform radiance of 1 gives 1 for every normal. */
	vec3s irradiance[SH_COEFFICIENTS];

	/* The tone-mapped equirectangular picture for a background, or NULL. This is a reference. */
	struct texture *panorama;
};

/* What lies around a scene. The pointers are borrowed, and may be NULL. */
struct surroundings {
	struct environment *environment; /* It comes from a file. */
	bool studio;                     /* With no file, the built-in studio is reflected. */
	struct texture *background_image;
	bool shows_environment; /* The environment is the background. */
};

/* Returns a reference to an environment with no panorama. The caller fills it through `texels`. */
struct environment *environment_create(int side, uint32_t **texels);

/* Returns the index of a level's first texel, where level 0 has that side. */
static inline size_t environment_level_offset(int side, int level)
{
	return (size_t)(side * side - (side >> level) * (side >> level)) / 3 * 4;
}

/* Returns the size of all the levels' texels. */
static inline size_t environment_bytes(int side)
{
	return sizeof(uint32_t) * environment_level_offset(side, ENVIRONMENT_LEVELS);
}

/* Returns a level's radiance at a place in its octahedral map, filtered across the map's edges. */
vec3s environment_sample(const struct environment *environment, int level, vec2s uv);

/* Writes the irradiance of the environment turned about Y, anticlockwise as seen from above. */
void environment_turned_irradiance(const struct environment *environment, float degrees,
                                   vec3s turned[SH_COEFFICIENTS]);

/* A texel is GL_UNSIGNED_INT_5_9_9_9_REV. Encoding clamps each channel to RGB9E5_MAX. */
vec3s rgb9e5_decode(uint32_t texel);
uint32_t rgb9e5_encode(vec3s color);

/* Returns the level, with its fraction, that is convolved with GGX of this perceptual roughness.
 * The shaders have the same formula. */
static inline float environment_level(float roughness)
{
	return (ENVIRONMENT_LEVELS - 1) * roughness * (1.5f - 0.5f * roughness);
}

/* Returns a direction's place in an octahedral map, from 0 to 1. +Y is the centre, and -Y is at the
 * corners. The shaders have the same formula. */
static inline vec2s octahedral_uv(vec3s direction)
{
	const vec3s at =
		glms_vec3_divs(direction, fabsf(direction.x) + fabsf(direction.y) + fabsf(direction.z));
	const float fold = MAX(-at.y, 0);

	return (vec2s){{0.5f + 0.5f * (at.x + copysignf(fold, at.x)),
	                0.5f + 0.5f * (at.z + copysignf(fold, at.z))}};
}
