/* Scales an RGBA picture down with a box filter, a row at a time, so that the whole original is
 * never in memory. Pixels are weighted by their alpha, so transparent ones add no colour. */
#pragma once

#include <stdint.h>

#include "scene/render_settings.h"

/* This selects the pixels of row `y` from the top: from column `first`, `step` columns apart. */
struct row_span {
	int y, first, step;
};

struct shrinker;

/* Returns the largest size of that shape with no side longer than `side`. It never enlarges. */
struct size size_within(struct size size, int side);

static inline struct size size_halved(struct size size)
{
	return (struct size){(size.width + 1) / 2, (size.height + 1) / 2};
}

/* The result goes to `out`, bottom row first. With `interlaced`, the rows may come in any order and
 * in parts; otherwise they come whole, from the top down. */
struct shrinker *shrinker_create(struct size from, struct size to, bool interlaced, uint8_t *out);

void shrinker_add(struct shrinker *shrinker, struct row_span span, const uint8_t *pixels);

/* Writes the last of the result, and frees the shrinker. It accepts NULL. */
void shrinker_finish(struct shrinker *shrinker);

/* Scales down a whole picture that is in memory, bottom row first. */
void shrink_pixels(const uint8_t *pixels, struct size from, struct size to, uint8_t *out);
