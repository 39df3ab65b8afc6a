#include "load/text/outline.h"

#include <glib.h>

/* A square of weights. Added to an edge texel's coverage, each gives that of a texel nearby. */
struct disc {
	int reach; /* from the middle to a side */
	int16_t *weights;
};

static struct disc disc_create(float radius)
{
	const int reach = (int)ceilf(radius), side = 2 * reach + 1;
	const struct disc disc = {reach, g_new0(int16_t, (size_t)side * side)};

	for (int y = -reach; y <= reach; y++)
		for (int x = -reach; x <= reach; x++)
			disc.weights[(y + reach) * side + x + reach] =
				(int16_t)lroundf(UINT8_MAX * glm_clamp(radius - hypotf((float)x, (float)y), -1, 1));
	return disc;
}

/* The mask's border counts as clear. */
static bool is_edge(const uint8_t *texel, struct size size, int x, int y)
{
	if (x == 0 || y == 0 || x == size.width - 1 || y == size.height - 1)
		return true;
	return (texel[0] & texel[-1] & texel[1] & texel[-size.width] & texel[size.width]) != UINT8_MAX;
}

static void stamp(uint8_t *dilated, struct size size, struct disc disc, int x, int y, int coverage)
{
	const int left = MAX(x - disc.reach, 0), count = MIN(x + disc.reach + 1, size.width) - left;

	for (int row = MAX(y - disc.reach, 0); row < MIN(y + disc.reach + 1, size.height); row++) {
		const int16_t *weights =
			&disc.weights[(row - y + disc.reach) * (2 * disc.reach + 1) + left - x + disc.reach];
		uint8_t *to = &dilated[(size_t)row * size.width + left];
		for (int i = 0; i < count; i++)
			to[i] = (uint8_t)MAX(to[i], MIN(weights[i] + coverage, UINT8_MAX));
	}
}

uint8_t *outline_dilate(const uint8_t *mask, struct size size, float radius)
{
	uint8_t *dilated = g_memdup2(mask, (size_t)size.width * size.height);
	const struct disc disc = disc_create(radius);

	for (int y = 0; y < size.height; y++)
		for (int x = 0; x < size.width; x++, mask++)
			if (*mask && is_edge(mask, size, x, y))
				stamp(dilated, size, disc, x, y, *mask);
	g_free(disc.weights);
	return dilated;
}
