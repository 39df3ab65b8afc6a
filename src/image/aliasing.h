/* Recognises antialiasing in a picture, and what is lost without it. `threshold` is the difference,
 * out of 255, up to which two colours count as the same. */
#pragma once

#include "image/pixmap.h"

/* Of some pixels that differ, how many are a blend of their neighbours in each picture. */
struct blend_counts {
	int64_t pixels[2];
	int64_t in_both;
};

void blend_counts_add(struct blend_counts *counts, const struct pixmap pair[2], int x, int y,
                      int threshold);

/* Whether both pictures are antialiased there, to a like degree. */
bool blend_counts_match(struct blend_counts counts);

/* Given the counts of a whole pair, the picture that is antialiased if the other is not; else NULL.
 */
const struct pixmap *blend_counts_only_smooth(struct blend_counts counts,
                                              const struct pixmap pair[2]);

/* Without antialiasing, a line thinner than a pixel breaks into dashes. Returns whether the pixel
 * is on such a line in `smooth`, and on one of its dashes or in a gap between them in `aliased`. */
bool aliasing_breaks_line(const struct pixmap *smooth, const struct pixmap *aliased, int x, int y,
                          int threshold);
