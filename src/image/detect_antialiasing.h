/* Recognises antialiasing in a picture, and what is lost without it. `threshold` is the difference,
 * out of 255, up to which two colours count as the same. */
#pragma once

#include "image/pixmap.h"

/* These count the differing pixels that are a blend of their neighbours, in each picture. */
struct blend_counts {
	int64_t pixels[2];
	int64_t in_both;
};

void blend_counts_add(struct blend_counts *counts, const struct pixmap pair[2], int x, int y,
                      int threshold);

/* Returns whether both pictures are antialiased at the counted pixels, to a similar degree. */
bool blend_counts_match(struct blend_counts counts);

/* Given a whole pair's counts, returns the antialiased picture if only one is, and otherwise
 * NULL. */
const struct pixmap *blend_counts_only_smooth(struct blend_counts counts,
                                              const struct pixmap pair[2]);

/* Without antialiasing, a line thinner than a pixel breaks into dashes. Returns whether the pixel
 * is on such a line in `smooth`, and on one of its dashes or in a gap between them in `aliased`. */
bool aliasing_breaks_line(const struct pixmap *smooth, const struct pixmap *aliased, int x, int y,
                          int threshold);
