/* Converts between sRGB, in which colours are written, fogged and blended, and linear light, in
 * which they are lit. */
#pragma once

#include <stdint.h>

#include "math/linear.h"

static inline vec3s color_from_hex(uint32_t rgb)
{
	return glms_vec3_divs(
		VEC3((float)(rgb >> 16 & 255), (float)(rgb >> 8 & 255), (float)(rgb & 255)), 255);
}

static inline vec3s color_to_srgb(vec3s linear)
{
	vec3s srgb;
	for (int i = 0; i < 3; i++) {
		const float c = linear.raw[i];
		srgb.raw[i] = c <= 0.0031308f ? c * 12.92f : 1.055f * powf(c, 1 / 2.4f) - 0.055f;
	}
	return srgb;
}

static inline vec3s color_to_linear(vec3s srgb)
{
	vec3s linear;
	for (int i = 0; i < 3; i++) {
		const float c = srgb.raw[i];
		linear.raw[i] = c <= 0.04045f ? c / 12.92f : powf((c + 0.055f) / 1.055f, 2.4f);
	}
	return linear;
}
