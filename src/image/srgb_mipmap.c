#include "image/srgb_mipmap.h"

#include <glib.h>

#include "math/color.h"

/* The darkest sRGB step is 1 / 3,295 in linear light, so this many steps tell all levels apart. */
enum { LINEAR_MAX = 4095 };

struct tables {
	uint16_t to_linear[UINT8_MAX + 1];
	uint8_t to_srgb[LINEAR_MAX + 1];
};

static void *make_tables(void *memory)
{
	struct tables *tables = memory;

	for (int i = 0; i <= UINT8_MAX; i++)
		tables->to_linear[i] =
			(uint16_t)lroundf(color_to_linear(VEC3((float)i / UINT8_MAX, 0, 0)).r * LINEAR_MAX);
	for (int i = 0; i <= LINEAR_MAX; i++)
		tables->to_srgb[i] =
			(uint8_t)lroundf(color_to_srgb(VEC3((float)i / LINEAR_MAX, 0, 0)).r * UINT8_MAX);
	return tables;
}

/* An odd side leaves out its middle texel, so that neither half of the picture shifts by much. */
static size_t first_source(int index, int side)
{
	return 2 * (size_t)index + (side > 1 && side % 2 && index >= side / 4);
}

void srgb_mipmap_next(const uint8_t *pixels, struct size size, uint8_t *out)
{
	static struct tables memory;
	static GOnce once = G_ONCE_INIT;
	const struct tables *tables = g_once(&once, make_tables, &memory);
	const uint16_t *linear = tables->to_linear;
	const struct size next = mipmap_size_after(size);
	const size_t right = size.width > 1 ? 4 : 0, up = size.height > 1 ? 4 * (size_t)size.width : 0;

	for (int y = 0; y < next.height; y++) {
		for (int x = 0; x < next.width; x++, out += 4) {
			const uint8_t *at =
				pixels + first_source(y, size.height) * up + first_source(x, size.width) * right;

			for (int i = 0; i < 3; i++, at++)
				out[i] = tables->to_srgb[(linear[at[0]] + linear[at[right]] + linear[at[up]] +
				                          linear[at[up + right]] + 2) /
				                         4];
			out[3] = (uint8_t)((at[0] + at[right] + at[up] + at[up + right] + 2) / 4);
		}
	}
}
