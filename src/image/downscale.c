#include "image/downscale.h"

#include <glib.h>
#include <string.h>

/* A sum holds red, green and blue, and then alpha + 1, which weights the others if it is opacity.
 */
typedef float sum __attribute__((vector_size(4 * sizeof(float)), aligned(sizeof(float))));

/* A pixel of the original lies in one pixel of the result, or across that and the next. */
struct cover {
	int first;
	float shares[2];
};

struct shrinker {
	struct size from, to;
	enum alpha_use alpha;
	uint8_t *out;
	struct cover *columns;
	sum *across; /* One row of the original, scaled to the result's width. */

	/* This ring buffer holds the rows of the result that are still being summed. */
	sum *sums;
	int open_rows, rows_written;
};

struct size size_within(struct size size, int side)
{
	const int longest = MAX(MAX(size.width, size.height), side);
	return (struct size){MAX(size.width * side / longest, 1), MAX(size.height * side / longest, 1)};
}

static struct cover cover_of(int index, int from, int to)
{
	const int first = index * to / from;
	const int inside = MIN(to, (first + 1) * from - index * to);
	return (struct cover){first, {(float)inside / (float)from, (float)(to - inside) / (float)from}};
}

struct shrinker *shrinker_create(struct size from, struct size to, bool interlaced,
                                 enum alpha_use alpha, uint8_t *out)
{
	struct shrinker *shrinker = g_new(struct shrinker, 1);
	const int open_rows = interlaced ? to.height + 1 : 2;

	*shrinker = (struct shrinker){from, to, alpha, .open_rows = open_rows};
	shrinker->out = out;
	if (size_equal(from, to))
		return shrinker;

	shrinker->columns = g_new(struct cover, from.width);
	shrinker->across = g_new(sum, to.width + 1);
	shrinker->sums = g_malloc0_n((size_t)open_rows * to.width, sizeof(sum));
	for (int x = 0; x < from.width; x++)
		shrinker->columns[x] = cover_of(x, from.width, to.width);
	return shrinker;
}

static sum *open_row(const struct shrinker *shrinker, int y)
{
	return shrinker->sums + (size_t)(y % shrinker->open_rows) * shrinker->to.width;
}

static uint8_t *out_row(const struct shrinker *shrinker, int y)
{
	return shrinker->out + 4 * (size_t)(shrinker->to.height - 1 - y) * shrinker->to.width;
}

static void write_row(struct shrinker *shrinker)
{
	const int y = shrinker->rows_written++, width = shrinker->to.width;
	uint8_t *out = out_row(shrinker, y);
	sum *sums = open_row(shrinker, y);

	for (int x = 0; x < width; x++, out += 4) {
		const float weight = MAX(sums[x][3], 1);
		const sum color = sums[x] * (shrinker->alpha == ALPHA_IS_OPACITY ? 1 / weight : 1) + 0.5f;
		for (int i = 0; i < 3; i++)
			out[i] = (uint8_t)color[i];
		out[3] = (uint8_t)(weight - 0.5f);
	}
	memset(sums, 0, sizeof(sum) * width);
}

static void sum_across(const struct shrinker *shrinker, struct row_span span, const uint8_t *pixel)
{
	sum *across = memset(shrinker->across, 0, sizeof(sum) * (shrinker->to.width + 1));

	for (int x = span.first; x < shrinker->from.width; x += span.step, pixel += 4) {
		const struct cover *cover = &shrinker->columns[x];
		const float weight = (float)(pixel[3] + 1);
		const sum weighted = shrinker->alpha == ALPHA_IS_OPACITY
		                         ? (sum){pixel[0], pixel[1], pixel[2], 1} * weight
		                         : (sum){pixel[0], pixel[1], pixel[2], weight};
		across[cover->first] += weighted * cover->shares[0];
		across[cover->first + 1] += weighted * cover->shares[1];
	}
}

static void copy_span(const struct shrinker *shrinker, struct row_span span, const uint8_t *pixels)
{
	const size_t width = shrinker->to.width;
	uint8_t *row = out_row(shrinker, span.y);

	if (span.first == 0 && span.step == 1) {
		memcpy(row, pixels, 4 * width);
		return;
	}
	for (size_t x = span.first; x < width; x += span.step, pixels += 4)
		memcpy(row + 4 * x, pixels, 4);
}

void shrinker_add(struct shrinker *shrinker, struct row_span span, const uint8_t *pixels)
{
	if (!shrinker->sums) {
		copy_span(shrinker, span, pixels);
		return;
	}

	const struct cover cover = cover_of(span.y, shrinker->from.height, shrinker->to.height);
	while (shrinker->rows_written + shrinker->open_rows < cover.first + 2)
		write_row(shrinker);

	sum_across(shrinker, span, pixels);
	for (int i = 0; i < 2 && cover.shares[i] > 0; i++) {
		sum *sums = open_row(shrinker, cover.first + i);
		for (int x = 0; x < shrinker->to.width; x++)
			sums[x] += shrinker->across[x] * cover.shares[i];
	}
}

void shrinker_finish(struct shrinker *shrinker)
{
	if (!shrinker)
		return;
	while (shrinker->sums && shrinker->rows_written < shrinker->to.height)
		write_row(shrinker);
	g_free(shrinker->columns);
	g_free(shrinker->across);
	g_free(shrinker->sums);
	g_free(shrinker);
}

static void shrink_whole(const uint8_t *pixels, struct size from, struct size to,
                         enum alpha_use alpha, uint8_t *out)
{
	struct shrinker *shrinker = shrinker_create(from, to, false, alpha, out);

	for (int y = 0; y < from.height; y++)
		shrinker_add(shrinker, (struct row_span){y, 0, 1},
		             pixels + 4 * (size_t)(from.height - 1 - y) * from.width);
	shrinker_finish(shrinker);
}

uint8_t *shrunk_copy(const uint8_t *pixels, struct size from, struct size to, enum alpha_use alpha)
{
	uint8_t *copy = g_malloc_n((size_t)to.width * to.height, 4);
	shrink_whole(pixels, from, to, alpha, copy);
	return copy;
}

void shrink_pixels(const uint8_t *pixels, struct size from, struct size to, uint8_t *out)
{
	shrink_whole(pixels, from, to, ALPHA_IS_DATA, out);
}
