/* Outlines, by dilating a mask with a disc. FreeType's stroker leaves holes in small counters, and
 * cannot go around a colour bitmap. */
#pragma once

#include <stdint.h>

#include "scene/render_settings.h"

/* Returns a new mask for g_free(), whose shapes reach `radius` texels further. A mask has a byte of
 * coverage for each texel. The time goes with the length of the edges times the radius squared. */
uint8_t *outline_dilate(const uint8_t *mask, struct size size, float radius);
