/* Paces frames for low latency: each starts as late as is safe before a vblank, and so shows the
 * newest poses. It reads no clock. Until a screen proves to have vblanks, frames start at once. */
#pragma once

#include <stdbool.h>

#include "base/nanoseconds.h"

/* The kernel's report of a completed page flip. Virtual displays make up the values. */
struct vblank {
	unsigned sequence;
	nanoseconds time;
};

/* The times of one frame on its way to the screen. */
struct frame_timing {
	nanoseconds start;  /* The planned start, so that waking late counts as work. */
	nanoseconds target; /* The vblank that the frame is meant for. */
	nanoseconds drawn;  /* When the GPU finished the frame; 0 if it was not a typical one. */
};

enum flip_result { FLIP_UNPACED, FLIP_ON_TIME, FLIP_LATE };

enum { PACER_WINDOWS = 8 };

struct pacer {
	nanoseconds period;
	struct vblank last;
	int streak;     /* How many vblanks in a row came when predicted. */
	bool half_rate; /* Frames are meant for every second vblank. */

	int64_t samples;
	/* The average time that a frame takes, and the longest in each recent window of frames. */
	nanoseconds usual, longest[PACER_WINDOWS];
	nanoseconds miss_margin; /* Extra lead, for misses that the frames' times do not explain. */
};

/* Sets the refresh rate in Hz, or 0 for no screen. A new rate resets the pacer. */
void pacer_set(struct pacer *pacer, double refresh, bool half_rate);

/* Forgets the measured frame times. Call it when frames are about to cost more, or less. */
void pacer_forget_work(struct pacer *pacer);

bool pacer_has_vblanks(const struct pacer *pacer);

/* Returns how long before its vblank a frame starts, or 0 while frames start at once. */
nanoseconds pacer_lead(const struct pacer *pacer);

struct frame_timing pacer_plan(const struct pacer *pacer, nanoseconds earliest);

/* Learns from a flip whose event was read at `now`. */
enum flip_result pacer_note_flip(struct pacer *pacer, struct frame_timing timing,
                                 struct vblank vblank, nanoseconds now);

/* Limits the frame rate. Page flips alone cannot set the pace, because virtual displays complete
 * them at once. A zeroed clock is ready for use. */
struct frame_clock {
	nanoseconds interval;
	nanoseconds due;
	/* Clients have had their turn by this time. With real vblanks, it is the only limit. */
	nanoseconds clients_served_at;
};

/* Sets the rate in Hz; 0 means no limit. With a screen the clock runs a little fast, so that the
 * vblank sets the pace wherever there is one. */
void frame_clock_set(struct frame_clock *clock, double refresh, bool has_screen);

/* Notes that a frame kept the loop busy from `start` to `end`. */
void frame_clock_tick(struct frame_clock *clock, nanoseconds start, nanoseconds end);
