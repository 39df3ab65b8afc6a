#include "image/compare.h"

#include <inttypes.h>
#include <string.h>

enum { CHANNELS = 4 };
enum mark { MARK_EQUAL, MARK_IGNORED, MARK_FORGIVEN, MARK_BEYOND };

struct comparison {
	const uint8_t *expected, *actual;
	struct size size;
	const struct tolerance *tolerance;
	uint8_t *marks; /* an enum mark a pixel */
};

/* The colour under a transparent pixel is nothing that anyone sees. */
static int channel_of(const uint8_t *pixel, int channel)
{
	return pixel[3] == 255 || channel == 3 ? pixel[channel] : pixel[channel] * pixel[3] / 255;
}

struct span {
	int low, high;
};

static struct span span_near(const struct comparison *comparison, const uint8_t *pixels, int x,
                             int y, int channel)
{
	const int shift = comparison->tolerance->shift;
	const struct size size = comparison->size;
	struct span span = {255, 0};

	for (int row = MAX(y - shift, 0); row <= MIN(y + shift, size.height - 1); row++) {
		for (int column = MAX(x - shift, 0); column <= MIN(x + shift, size.width - 1); column++) {
			const int value =
				channel_of(pixels + CHANNELS * ((size_t)row * size.width + column), channel);
			span = (struct span){MIN(span.low, value), MAX(span.high, value)};
		}
	}
	return span;
}

/* A line thinner than a pixel gets stronger or fainter as it moves, so most of the contrast that is
 * there is allowed on top. */
static bool fits_near(const struct comparison *comparison, const uint8_t *pixel,
                      const uint8_t *other, int x, int y)
{
	for (int channel = 0; channel < CHANNELS; channel++) {
		const struct span span = span_near(comparison, other, x, y, channel);
		const int slack = comparison->tolerance->threshold + (span.high - span.low) * 3 / 4;
		const int value = channel_of(pixel, channel);
		if (value < span.low - slack || value > span.high + slack)
			return false;
	}
	return true;
}

/* Both ways round, or a thin thing could vanish unnoticed. At the border one way must do, because
 * what has moved in from outside has nothing to match. */
static bool is_forgiven(const struct comparison *comparison, size_t index)
{
	const int shift = comparison->tolerance->shift, width = comparison->size.width;
	const int x = (int)(index % width), y = (int)(index / width);
	const bool at_border =
		MIN(x, width - 1 - x) < shift || MIN(y, comparison->size.height - 1 - y) < shift;
	const bool forwards =
		fits_near(comparison, comparison->actual + CHANNELS * index, comparison->expected, x, y);

	if (forwards == at_border)
		return forwards;
	return fits_near(comparison, comparison->expected + CHANNELS * index, comparison->actual, x, y);
}

static int difference(const uint8_t *a, const uint8_t *b)
{
	int largest = 0;
	if (memcmp(a, b, CHANNELS) != 0)
		for (int channel = 0; channel < CHANNELS; channel++)
			largest = MAX(largest, abs(channel_of(a, channel) - channel_of(b, channel)));
	return largest;
}

static void mark_ignored(const struct comparison *comparison)
{
	const struct size size = comparison->size;
	array_for_each(region, &comparison->tolerance->ignored)
		for (int y = region->y;
		     region->x < size.width && y < MIN(region->y + region->height, size.height); y++)
			memset(comparison->marks + (size_t)(size.height - 1 - y) * size.width + region->x,
			       MARK_IGNORED, MIN(region->width, size.width - region->x));
}

static struct verdict judge(const struct comparison *comparison, size_t count)
{
	const struct tolerance *tolerance = comparison->tolerance;
	struct verdict verdict = {0};
	int64_t total = 0;

	for (size_t i = 0; i < count; i++) {
		if (comparison->marks[i] == MARK_IGNORED)
			continue;
		verdict.compared++;
		const int gap =
			difference(comparison->expected + CHANNELS * i, comparison->actual + CHANNELS * i);
		if (gap == 0)
			continue;

		const bool forgiven = gap <= tolerance->threshold || is_forgiven(comparison, i);
		comparison->marks[i] = forgiven ? MARK_FORGIVEN : MARK_BEYOND;
		verdict.differing++;
		verdict.beyond += !forgiven;
		verdict.largest = MAX(verdict.largest, gap);
		total += gap;
	}
	verdict.mean = (double)total / (double)MAX(verdict.differing, 1);
	verdict.allowed = (int64_t)fmin(tolerance->allowed_pixels +
	                                    tolerance->allowed_share * (double)verdict.compared,
	                                (double)count);
	verdict.same = verdict.beyond <= verdict.allowed;
	return verdict;
}

static struct picture draw_diff(const struct comparison *comparison, size_t count)
{
	uint8_t *pixels = g_malloc_n(count, CHANNELS);

	for (size_t i = 0; i < count; i++) {
		const uint8_t *source = comparison->expected + CHANNELS * i;
		const uint8_t grey = (uint8_t)(24 + (source[0] + 2 * source[1] + source[2]) / 8);
		const uint8_t colors[][CHANNELS] = {
			[MARK_EQUAL] = {grey, grey, grey, 255},
			[MARK_IGNORED] = {grey / 2, grey / 2, grey + 40, 255},
			[MARK_FORGIVEN] = {grey + 60, grey + 50, grey / 2, 255},
			[MARK_BEYOND] = {255, 0, 0, 255},
		};
		memcpy(pixels + CHANNELS * i, colors[comparison->marks[i]], CHANNELS);
	}
	return (struct picture){g_bytes_new_take(pixels, CHANNELS * count), comparison->size};
}

bool pictures_compare(const struct picture *expected, const struct picture *actual,
                      const struct tolerance *tolerance, struct verdict *verdict,
                      struct picture *diff, struct error *error)
{
	const struct size size = expected->size;
	if (!size_equal(size, actual->size))
		return fail(error, ERROR_BAD_VALUE,
		            "the sizes differ: expected %dx%d, but the actual picture is %dx%d", size.width,
		            size.height, actual->size.width, actual->size.height);

	const size_t count = (size_t)size.width * size.height;
	g_autofree uint8_t *marks = g_malloc0(count);
	const struct comparison comparison = {g_bytes_get_data(expected->pixels, NULL),
	                                      g_bytes_get_data(actual->pixels, NULL), size, tolerance,
	                                      marks};

	mark_ignored(&comparison);
	*verdict = judge(&comparison, count);
	if (verdict->compared == 0)
		return fail(error, ERROR_BAD_VALUE, "the ignored regions leave nothing to compare");
	if (diff)
		*diff = draw_diff(&comparison, count);
	return true;
}

char *verdict_describe(const struct verdict *verdict)
{
	if (verdict->differing == 0)
		return g_strdup_printf("0 of %" PRId64 " pixels differ", verdict->compared);
	return g_strdup_printf("%" PRId64 " of %" PRId64
	                       " pixels differ, by %.1f on average and %d at most out of 255; %" PRId64
	                       " are beyond the tolerance, which allows %" PRId64,
	                       verdict->differing, verdict->compared, verdict->mean, verdict->largest,
	                       verdict->beyond, verdict->allowed);
}
