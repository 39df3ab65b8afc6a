/* Makes the mipmaps of an sRGB texture in linear light, for a GPU that cannot. Averaging the stored
 * values would darken fine detail, and thicken dark lines. */
#pragma once

#include <stdint.h>

#include "scene/render_settings.h"

/* Returns the size of the next mipmap level, as GL defines it. */
static inline struct size mipmap_size_after(struct size size)
{
	return (struct size){size.width / 2 ?: 1, size.height / 2 ?: 1};
}

/* Writes the level after the RGBA `pixels` to `out`, which may be the same memory. */
void srgb_mipmap_next(const uint8_t *pixels, struct size size, uint8_t *out);
