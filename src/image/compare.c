#include "image/compare.h"

#include <inttypes.h>
#include <string.h>

#include "image/compare_small_details.h"
#include "image/detect_antialiasing.h"

/* A cluster is the pixels beyond the tolerance in a square of this side. Each weighs its excess,
 * but at least LEAST_WEIGHT, so that a faint patch counts by its area. */
enum { CLUSTER_SIDE = 16, LEAST_WEIGHT = 16 };

enum mark { MARK_EQUAL, MARK_IGNORED, MARK_FORGIVEN, MARK_BEYOND };

enum { EXPECTED, ACTUAL };

struct comparison {
	struct pixmap pair[2];
	const struct tolerance *tolerance;
	uint8_t *marks;   /* An enum mark for each pixel. */
	uint8_t *changed; /* Whether each pixel differs by more than the threshold. */
	uint8_t *weights; /* Each pixel's weight, which is 0 unless it is beyond the tolerance. */
};

/* A line thinner than a pixel gets stronger or fainter as it moves, so three quarters of the local
 * contrast is allowed on top of the threshold. */
static int excess_near(const struct tolerance *tolerance, const struct pixmap *own,
                       const struct pixmap *other, int x, int y)
{
	const int shift = tolerance->shift;
	const int left = MAX(x - shift, 0), count = MIN(x + shift + 1, other->size.width) - left;
	int excess = 0;

	for (int channel = 0; channel < PIXMAP_CHANNELS; channel++) {
		const int value = pixel_channel(pixmap_at(own, x, y), channel);
		int low = 255, high = 0;

		for (int row = y - shift; row <= y + shift; row++) {
			const uint8_t *pixel = pixmap_at(other, left, row);
			for (int i = 0; i < count; i++, pixel += PIXMAP_CHANNELS) {
				const int near = pixel_channel(pixel, channel);
				low = MIN(low, near);
				high = MAX(high, near);
			}
		}
		const int slack = tolerance->threshold + (high - low) * 3 / 4;
		excess = MAX(excess, MAX(low - value, value - high) - slack);
	}
	return excess;
}

/* Returns how far a pixel is beyond the tolerance, or 0. Each picture is tested against the other,
 * or a thin object could vanish unnoticed. At the border one direction is enough, because what has
 * moved in from outside has nothing to match. */
static int excess_of(const struct tolerance *tolerance, const struct pixmap pair[2], int x, int y)
{
	const int to_border = MIN(MIN(x, pair->size.width - 1 - x), MIN(y, pair->size.height - 1 - y));
	const int forwards = excess_near(tolerance, &pair[ACTUAL], &pair[EXPECTED], x, y);
	const int backwards = excess_near(tolerance, &pair[EXPECTED], &pair[ACTUAL], x, y);

	return to_border < tolerance->shift ? MIN(forwards, backwards) : MAX(forwards, backwards);
}

static void mark_ignored(const struct comparison *comparison)
{
	const struct size size = comparison->pair->size;
	array_for_each(region, &comparison->tolerance->ignored)
		for (int y = region->y;
		     region->x < size.width && y < MIN(region->y + region->height, size.height); y++)
			memset(comparison->marks + (size_t)(size.height - 1 - y) * size.width + region->x,
			       MARK_IGNORED, MIN(region->width, size.width - region->x));
}

/* Slides the cluster's square over every position, with running sums of its columns. */
static struct cluster heaviest_cluster(const struct comparison *comparison)
{
	const struct size size = comparison->pair->size;
	g_autofree int *columns = g_new0(int, size.width);
	struct cluster heaviest = {0};

	for (int y = 0; y < size.height; y++) {
		const uint8_t *row = comparison->weights + (size_t)y * size.width;
		const uint8_t *leaving = y < CLUSTER_SIDE ? NULL : row - (size_t)CLUSTER_SIDE * size.width;
		int weight = 0;
		for (int x = 0; x < size.width; x++) {
			columns[x] += row[x] - (leaving ? leaving[x] : 0);
			weight += columns[x] - (x < CLUSTER_SIDE ? 0 : columns[x - CLUSTER_SIDE]);
			if (weight > heaviest.weight)
				heaviest =
					(struct cluster){weight, MAX(x + 1 - CLUSTER_SIDE, 0), size.height - 1 - y};
		}
	}
	return heaviest;
}

/* Fills in the plain counts, and marks every pixel that differs as forgiven. */
static struct blend_counts find_changes(const struct comparison *comparison, size_t count,
                                        struct verdict *verdict)
{
	const int threshold = comparison->tolerance->threshold, width = comparison->pair->size.width;
	struct blend_counts blends = {0};
	int64_t total = 0;

	for (size_t i = 0; i < count; i++) {
		if (comparison->marks[i] == MARK_IGNORED)
			continue;
		verdict->compared++;
		const uint8_t *expected = comparison->pair[EXPECTED].pixels + PIXMAP_CHANNELS * i,
					  *actual = comparison->pair[ACTUAL].pixels + PIXMAP_CHANNELS * i;
		const int gap =
			memcmp(expected, actual, PIXMAP_CHANNELS) != 0 ? pixel_difference(expected, actual) : 0;
		if (gap == 0)
			continue;

		comparison->marks[i] = MARK_FORGIVEN;
		comparison->changed[i] = gap > threshold;
		if (gap > threshold)
			blend_counts_add(&blends, comparison->pair, (int)(i % width), (int)(i / width),
			                 threshold);
		verdict->differing++;
		verdict->largest = MAX(verdict->largest, gap);
		total += gap;
	}
	verdict->mean = (double)total / (double)MAX(verdict->differing, 1);
	return blends;
}

/* `smooth` is the one picture that is antialiased, or NULL. Returns how many pixels it marked. */
static int64_t mark_beyond(const struct comparison *comparison, size_t count,
                           const struct pixmap *smooth)
{
	const struct tolerance *tolerance = comparison->tolerance;
	const struct pixmap *aliased = &comparison->pair[smooth == comparison->pair];
	const int width = comparison->pair->size.width;
	int64_t beyond = 0;

	for (size_t i = 0; i < count; i++) {
		if (!comparison->changed[i])
			continue;
		const int x = (int)(i % width), y = (int)(i / width);
		const int excess = excess_of(tolerance, comparison->pair, x, y);
		if (excess == 0 ||
		    (smooth && aliasing_breaks_line(smooth, aliased, x, y, tolerance->threshold)))
			continue;
		comparison->marks[i] = MARK_BEYOND;
		comparison->weights[i] = (uint8_t)MAX(excess, LEAST_WEIGHT);
		beyond++;
	}
	return beyond;
}

static void mark_reshaped(const struct comparison *comparison, struct verdict *verdict)
{
	const struct size size = comparison->pair->size;
	g_autoptr(GArray) boxes =
		details_find_reshaped(comparison->pair, comparison->changed, comparison->tolerance);

	for (guint i = 0; i < boxes->len; i++) {
		const struct region box = g_array_index(boxes, struct region, i);
		for (int y = box.y; y < box.y + box.height; y++) {
			for (int x = box.x; x < box.x + box.width; x++) {
				const size_t index = (size_t)y * size.width + x;
				if (!comparison->changed[index] || comparison->marks[index] == MARK_BEYOND)
					continue;
				comparison->marks[index] = MARK_BEYOND;
				verdict->beyond++;
			}
		}
		verdict->reshaped = box;
		verdict->reshaped.y = size.height - box.y - box.height;
	}
}

static struct verdict judge(const struct comparison *comparison, size_t count)
{
	const struct tolerance *tolerance = comparison->tolerance;
	struct verdict verdict = {0};
	const struct blend_counts blends = find_changes(comparison, count, &verdict);
	const struct pixmap *smooth =
		tolerance->shift > 0 ? blend_counts_only_smooth(blends, comparison->pair) : NULL;

	verdict.beyond = mark_beyond(comparison, count, smooth);
	const double aliased_edges = smooth ? (double)blends.pixels[smooth - comparison->pair] : 0;
	verdict.allowed = (int64_t)fmin(tolerance->allowed_pixels +
	                                    tolerance->allowed_share * (double)verdict.compared +
	                                    tolerance->allowed_edge_share * aliased_edges,
	                                (double)count);
	if (verdict.beyond > 0)
		verdict.cluster = heaviest_cluster(comparison);
	verdict.clustered = verdict.cluster.weight > tolerance->allowed_cluster;
	if (tolerance->checks_details && verdict.largest > tolerance->threshold)
		mark_reshaped(comparison, &verdict);
	verdict.same =
		verdict.beyond <= verdict.allowed && !verdict.clustered && verdict.reshaped.width == 0;
	return verdict;
}

static struct picture draw_diff(const struct comparison *comparison, size_t count)
{
	uint8_t *pixels = g_malloc_n(count, PIXMAP_CHANNELS);

	for (size_t i = 0; i < count; i++) {
		const uint8_t *source = comparison->pair[EXPECTED].pixels + PIXMAP_CHANNELS * i;
		const uint8_t grey = (uint8_t)(24 + (source[0] + 2 * source[1] + source[2]) / 8);
		const uint8_t colors[][PIXMAP_CHANNELS] = {
			[MARK_EQUAL] = {grey, grey, grey, 255},
			[MARK_IGNORED] = {grey / 2, grey / 2, grey + 40, 255},
			[MARK_FORGIVEN] = {grey + 60, grey + 50, grey / 2, 255},
			[MARK_BEYOND] = {255, 0, 0, 255},
		};
		memcpy(pixels + PIXMAP_CHANNELS * i, colors[comparison->marks[i]], PIXMAP_CHANNELS);
	}
	return (struct picture){g_bytes_new_take(pixels, PIXMAP_CHANNELS * count),
	                        comparison->pair->size};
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
	g_autofree uint8_t *marks = g_malloc0(count), *changed = g_malloc0(count),
					   *weights = g_malloc0(count);
	const struct comparison comparison = {
		{{g_bytes_get_data(expected->pixels, NULL), size},
	     {g_bytes_get_data(actual->pixels, NULL), size}},
		tolerance,
		marks,
		changed,
		weights,
	};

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

	GString *text = g_string_new(NULL);
	g_string_printf(text,
	                "%" PRId64 " of %" PRId64
	                " pixels differ, by %.1f on average and %d at most out of 255; %" PRId64
	                " are beyond the tolerance, which allows %" PRId64,
	                verdict->differing, verdict->compared, verdict->mean, verdict->largest,
	                verdict->beyond, verdict->allowed);
	if (verdict->clustered)
		g_string_append_printf(text, " if they are scattered, but they cluster at %d,%d,%d,%d",
		                       verdict->cluster.x, verdict->cluster.y, CLUSTER_SIDE, CLUSTER_SIDE);
	else if (verdict->reshaped.width > 0)
		g_string_append_printf(
			text, " if they are scattered, but a detail has changed its shape at %d,%d,%d,%d",
			verdict->reshaped.x, verdict->reshaped.y, verdict->reshaped.width,
			verdict->reshaped.height);
	return g_string_free(text, false);
}
