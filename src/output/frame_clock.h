/* When the next frame may start. Flips alone cannot say: virtual displays complete them at once. */
#pragma once

#include <stdbool.h>

#include "base/nanoseconds.h"

/* Start it zeroed. */
struct frame_clock {
	nanoseconds interval;
	nanoseconds due;
	nanoseconds rested; /* by then clients have had their turn, which is all that real blanks ask */
};

nanoseconds monotonic_now(void);

/* A refresh of 0 sets no pace. With a screen the clock runs a little fast, so that the vertical
 * blank sets the pace wherever there is one. */
void frame_clock_set(struct frame_clock *clock, double refresh, bool has_screen);

/* Notes that a frame kept the loop busy from `start` to `end`. */
void frame_clock_tick(struct frame_clock *clock, nanoseconds start, nanoseconds end);
