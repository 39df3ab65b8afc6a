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

/* Returns whether an item may touch one of the redraw's rectangles. All touch a whole redraw. */
bool scissor_touches(const struct redraw *redraw, int scissor, const struct draw_list *list,
                     const struct pass *pass, const struct draw *draw,
                     const struct queue_item *item);

/* Fills in the ranges, in the order of their drawing. `instance` indexes the list's instances.
 * Unless the redraw is whole, the tracker must have been updated with that list. */
void scissor_instance(struct damage_tracker *tracker, const struct redraw *redraw,
                      const struct draw_list *list, const struct pass *pass,
                      const struct draw *draw, int instance, struct scissored_ranges *ranges);
