#include "image/detect_antialiasing.h"

/* Shading and textures give an aliased picture a few blended pixels too. Of two antialiased digits,
 * neither has more than about three times as many as the other. */
enum { MOST_BLEND_RATIO = 4, LEAST_BLENDS = 3 };

/* Fewer blends than this may be one small thing that has vanished. */
enum { LEAST_SMOOTHED = 256 };

/* A line is followed for this many pixels in search of its next dash. */
enum { LONGEST_GAP = 32 };

struct step {
	int x, y;
};

static bool lies_between(const uint8_t *pixel, const uint8_t *a, const uint8_t *b, int threshold)
{
	for (int channel = 0; channel < PIXMAP_CHANNELS; channel++) {
		const int value = pixel_channel(pixel, channel);
		const int first = pixel_channel(a, channel), second = pixel_channel(b, channel);
		if (value > MIN(first, second) + threshold && value < MAX(first, second) - threshold)
			return true;
	}
	return false;
}

static bool is_blend(const struct pixmap *pixmap, int x, int y, int threshold)
{
	const uint8_t *pixel = pixmap_at(pixmap, x, y);
	return lies_between(pixel, pixmap_at(pixmap, x - 1, y), pixmap_at(pixmap, x + 1, y),
	                    threshold) ||
	       lies_between(pixel, pixmap_at(pixmap, x, y - 1), pixmap_at(pixmap, x, y + 1), threshold);
}

void blend_counts_add(struct blend_counts *counts, const struct pixmap pair[2], int x, int y,
                      int threshold)
{
	const bool first = is_blend(&pair[0], x, y, threshold),
			   second = is_blend(&pair[1], x, y, threshold);

	counts->pixels[0] += first;
	counts->pixels[1] += second;
	counts->in_both += first && second;
}

/* A pixel that is blended in both pictures is on a gradient, and says nothing about
 * antialiasing. */
static bool is_one_sided(struct blend_counts counts)
{
	const int64_t fewer = MIN(counts.pixels[0], counts.pixels[1]) - counts.in_both;
	const int64_t more = MAX(counts.pixels[0], counts.pixels[1]) - counts.in_both;
	return more > MOST_BLEND_RATIO * (fewer + LEAST_BLENDS);
}

bool blend_counts_match(struct blend_counts counts)
{
	const int64_t fewer = MIN(counts.pixels[0], counts.pixels[1]);
	return fewer >= LEAST_BLENDS &&
	       MAX(counts.pixels[0], counts.pixels[1]) <= MOST_BLEND_RATIO * fewer &&
	       !is_one_sided(counts);
}

const struct pixmap *blend_counts_only_smooth(struct blend_counts counts,
                                              const struct pixmap pair[2])
{
	const int smoother = counts.pixels[1] > counts.pixels[0];
	return counts.pixels[smoother] - counts.in_both >= LEAST_SMOOTHED && is_one_sided(counts)
	           ? &pair[smoother]
	           : NULL;
}

/* This describes a line that is followed through a picture, in the channel of most contrast. */
struct line {
	struct step across;
	int channel;
	int sign; /* 1 if the line is brighter than its sides, and -1 if it is darker. */
};

/* Returns how far a pixel stands out from both sides. A thin line may straddle two pixels. */
static int prominence(const struct pixmap *pixmap, const struct line *line, int x, int y)
{
	int values[5];
	for (int i = -2; i <= 2; i++)
		values[i + 2] = line->sign * pixel_channel(pixmap_at(pixmap, x + i * line->across.x,
		                                                     y + i * line->across.y),
		                                           line->channel);
	return values[2] - MAX(MIN(values[0], values[1]), MIN(values[3], values[4]));
}

/* Moves a place sideways onto the line, by a pixel at most, and returns its prominence there. */
static int find_crest(const struct pixmap *pixmap, const struct line *line, struct step *place)
{
	const struct step start = *place;
	int best = prominence(pixmap, line, start.x, start.y);

	for (int side = -1; side <= 1; side += 2) {
		const struct step beside = {start.x + side * line->across.x,
		                            start.y + side * line->across.y};
		const int height = prominence(pixmap, line, beside.x, beside.y);
		if (height > best) {
			best = height;
			*place = beside;
		}
	}
	return best;
}

/* A dash has the line's full colour, so it stands out at least as much as the blended line. */
static bool leads_to_dash(const struct pixmap *smooth, const struct pixmap *aliased,
                          const struct line *line, struct step place, int way, int threshold)
{
	const int height = prominence(smooth, line, place.x, place.y);

	for (int i = 0; i < LONGEST_GAP && height > threshold; i++) {
		place = (struct step){place.x + way * line->across.y, place.y + way * line->across.x};
		if (find_crest(smooth, line, &place) <= threshold)
			break;
		if (find_crest(aliased, line, &(struct step){place.x, place.y}) >= height)
			return true;
	}
	return false;
}

/* A line that covers one of a pixel's four MSAA samples is a quarter as strong as its dashes. */
static bool is_dash(const struct pixmap *smooth, const struct pixmap *aliased,
                    const struct line *line, struct step place, int threshold)
{
	const int height = prominence(aliased, line, place.x, place.y);
	const int blended = prominence(smooth, line, place.x, place.y);
	return blended > threshold && height > blended && height <= 4 * blended + threshold;
}

bool aliasing_breaks_line(const struct pixmap *smooth, const struct pixmap *aliased, int x, int y,
                          int threshold)
{
	const uint8_t *shown = pixmap_at(smooth, x, y), *lost = pixmap_at(aliased, x, y);
	const int gap = pixel_difference(shown, lost);
	struct line line = {0};

	while (abs(pixel_channel(shown, line.channel) - pixel_channel(lost, line.channel)) < gap)
		line.channel++;
	line.sign = pixel_channel(shown, line.channel) > pixel_channel(lost, line.channel) ? 1 : -1;
	for (int upright = 0; upright < 2; upright++) {
		line.across = (struct step){upright, !upright};
		if (is_dash(smooth, aliased, &(struct line){line.across, line.channel, -line.sign},
		            (struct step){x, y}, threshold))
			return true;
		for (int way = -1; way <= 1; way += 2)
			if (leads_to_dash(smooth, aliased, &line, (struct step){x, y}, way, threshold))
				return true;
	}
	return false;
}
