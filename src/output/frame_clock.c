#include "output/frame_clock.h"

#include <glib.h>
#include <time.h>

nanoseconds monotonic_now(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

void frame_clock_set(struct frame_clock *clock, double refresh, bool has_screen)
{
	const nanoseconds interval =
		refresh > 0 ? from_seconds((has_screen ? 0.98 : 1) / MAX(refresh, 0.01)) : 0;
	if (interval != clock->interval)
		*clock = (struct frame_clock){.interval = interval};
}

void frame_clock_tick(struct frame_clock *clock, nanoseconds start, nanoseconds end)
{
	/* Counting from when the frame was due, not from when it began, keeps the rate exact. */
	const bool on_time = start - clock->due < clock->interval / 2;
	clock->due = (on_time ? clock->due : start) + clock->interval;

	/* Frames run before clients, so each must leave them some time. A slow frame leaves more. */
	if (clock->interval > 0)
		clock->clients_served_at = end + (end - start) / (end - start > clock->interval ? 4 : 8);
	clock->due = MAX(clock->due, clock->clients_served_at);
}
