/* Gives the code that compares pictures a read-only view of their pixels. */
#pragma once

#include "image/picture.h"

enum { PIXMAP_CHANNELS = 4 };

/* A pixmap borrows RGBA pixels. Y counts rows in their order in memory, which is upwards. */
struct pixmap {
	const uint8_t *pixels;
	struct size size;
};

/* Returns a pixel's address. Coordinates outside the picture are clamped to its edge. */
static inline const uint8_t *pixmap_at(const struct pixmap *pixmap, int x, int y)
{
	const size_t row = CLAMP(y, 0, pixmap->size.height - 1);
	return pixmap->pixels +
	       PIXMAP_CHANNELS * (row * pixmap->size.width + CLAMP(x, 0, pixmap->size.width - 1));
}

/* Returns a channel with premultiplied alpha, since a transparent pixel's colour is invisible. */
static inline int pixel_channel(const uint8_t *pixel, int channel)
{
	return pixel[3] == 255 || channel == 3 ? pixel[channel] : pixel[channel] * pixel[3] / 255;
}

/* Returns the difference between two pixels in the channel that differs most. */
static inline int pixel_difference(const uint8_t *a, const uint8_t *b)
{
	int largest = 0;
	for (int channel = 0; channel < PIXMAP_CHANNELS; channel++)
		largest = MAX(largest, abs(pixel_channel(a, channel) - pixel_channel(b, channel)));
	return largest;
}
