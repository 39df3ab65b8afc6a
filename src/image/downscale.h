/* Scales an RGBA picture down with a box filter, a row at a time, so that the whole original is
 * never in memory. */
#pragma once

#include <stdint.h>

#include "scene/render_settings.h"

/* This selects the pixels of row `y` from the top: from column `first`, `step` columns apart. */
struct row_span {
	int y, first, step;
};

/* Opacity weights a pixel, so that transparent ones add no colour. Data, such as glossiness, is
 * averaged like the other three channels. */
enum alpha_use { ALPHA_IS_OPACITY, ALPHA_IS_DATA };

struct shrinker;

/* Returns the largest size of that shape with no side longer than `side`. It never enlarges. */
struct size size_within(struct size size, int side);

static inline struct size size_halved(struct size size)
{
	return (struct size){(size.width + 1) / 2, (size.height + 1) / 2};
}

/* The result goes to `out`, bottom row first. With `interlaced`, the rows may come in any order and
 * in parts; otherwise they come whole, from the top down. */
struct shrinker *shrinker_create(struct size from, struct size to, bool interlaced,
                                 enum alpha_use alpha, uint8_t *out);

void shrinker_add(struct shrinker *shrinker, struct row_span span, const uint8_t *pixels);

/* Writes the last of the result, and frees the shrinker. It accepts NULL. */
void shrinker_finish(struct shrinker *shrinker);

/* Scales down a whole picture that is in memory, bottom row first. The caller frees the copy. */
uint8_t *shrunk_copy(const uint8_t *pixels, struct size from, struct size to, enum alpha_use alpha);

/* Does the same into `out` for a finished texture. Its alpha is taken as data, as in a GPU's
 * mipmaps, since its transparent texels already have the colours of their neighbours. */
void shrink_pixels(const uint8_t *pixels, struct size from, struct size to, uint8_t *out);
