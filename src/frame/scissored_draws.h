/* Cuts a draw down to the triangles that may touch a redraw's scissor rectangles. */
#pragma once

#include "frame/damage.h"

/* All of the range's pixels lie in the redraw's rectangles, so it needs none of them. */
#define NO_SCISSOR (-1)

struct scissored_range {
	int scissor; /* It is an index into the redraw's cover, or NO_SCISSOR. */
	int first_index, index_count;
};

/* Between two ranges of one rectangle lies at least one cluster that is left out. */
struct scissored_ranges {
	struct scissored_range items[MOST_SCISSORS * (MOST_CLUSTERS + 1) / 2];
	int count;
};

/* Fills in the ranges, in the order of their drawing. `instance` indexes the list's instances, the
 * tracker must have been updated with that list, and the redraw must not be whole. */
void scissor_instance(struct damage_tracker *tracker, const struct redraw *redraw,
                      const struct draw_list *list, const struct pass *pass,
                      const struct draw *draw, int instance, struct scissored_ranges *ranges);
