/* Prefilters distant light for image-based lighting: GGX convolutions for the specular term, and
 * spherical harmonics for the diffuse one. */
#pragma once

#include "scene/environment.h"

/* The light that arrives through one texel of an octahedral map. */
struct light_sample {
	vec3s flux; /* The radiance, integrated over the solid angle. */
	float solid_angle;
};

/* Returns the direction of a texel's centre, and its solid angle in w. */
static inline vec4s octahedral_texel(int column, int row, int side)
{
	const float step = 2.0f / (float)side;
	const float u = ((float)column + 0.5f) * step - 1, v = ((float)row + 0.5f) * step - 1;
	const float y = 1 - fabsf(u) - fabsf(v), fold = MAX(-y, 0);
	const vec3s at = VEC3(u - copysignf(fold, u), y, v - copysignf(fold, v));
	const float scale = 1 / glms_vec3_norm(at);

	return glms_vec4(glms_vec3_scale(at, scale), step * step * scale * scale * scale);
}

/* `samples` is a map of that side, which is 128 or 256. Returns a reference to an
 * environment with no panorama. */
struct environment *environment_prefilter(const struct light_sample *samples, int side);
