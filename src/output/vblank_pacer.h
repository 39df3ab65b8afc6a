/* Starts each frame as late as is safe before a vertical blank, so that it shows the newest poses.
 * It reads no clock. Until a screen has proved that it has blanks, frames start at once. */
#pragma once

#include <stdbool.h>

#include "base/nanoseconds.h"

/* What the kernel says of a completed flip. Virtual displays make it up. */
struct vblank {
	unsigned sequence;
	nanoseconds time;
};

/* One frame's way to the screen. */
struct frame_timing {
	nanoseconds start;  /* as planned, so that waking late counts as work */
	nanoseconds target; /* the blank that it is meant for */
	nanoseconds drawn;  /* when the GPU had finished it; 0 if that says nothing of other frames */
};

enum flip_result { LANDED_UNPACED, LANDED_ON_TIME, LANDED_LATE };

enum { PACER_ERAS = 8 };

struct pacer {
	nanoseconds period;
	struct vblank last;
	int streak;     /* of blanks that were where the one before said */
	bool half_rate; /* Frames are meant for every second blank. */

	int64_t samples;
	nanoseconds usual, longest[PACER_ERAS]; /* work, and the most of it in each run of frames */
	nanoseconds distrust;                   /* for misses that the work does not explain */
};

/* A refresh of 0 means that there is no screen. It forgets all if that has changed. */
void pacer_set(struct pacer *pacer, double refresh, bool half_rate);

/* Call it when frames are about to cost more, or less. */
void pacer_forget_work(struct pacer *pacer);

bool pacer_has_vblanks(const struct pacer *pacer);

/* How long before its blank a frame starts; 0 while they start at once. */
nanoseconds pacer_lead(const struct pacer *pacer);

struct frame_timing pacer_plan(const struct pacer *pacer, nanoseconds earliest);

/* Learns from a flip whose event was read at `now`. */
enum flip_result pacer_land(struct pacer *pacer, struct frame_timing timing, struct vblank vblank,
                            nanoseconds now);
