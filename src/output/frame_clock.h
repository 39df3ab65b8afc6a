/* A frame rate limiter, which says when the next frame may start. Page flips alone cannot set the
 * pace, because virtual displays complete them at once. */
#pragma once

#include <stdbool.h>

#include "base/nanoseconds.h"

/* A zeroed clock is ready for use. */
struct frame_clock {
	nanoseconds interval;
	nanoseconds due;
	/* Clients have had their turn by this time. With real vblanks, it is the only limit. */
	nanoseconds clients_served_at;
};

nanoseconds monotonic_now(void);

/* Sets the rate in Hz; 0 means no limit. With a screen the clock runs a little fast, so that the
 * vblank sets the pace wherever there is one. */
void frame_clock_set(struct frame_clock *clock, double refresh, bool has_screen);

/* Notes that a frame kept the loop busy from `start` to `end`. */
void frame_clock_tick(struct frame_clock *clock, nanoseconds start, nanoseconds end);
