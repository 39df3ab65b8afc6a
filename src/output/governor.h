/* Gives up quality, a step at a time, while a screen's frames take too long, and takes it back when
 * there is room again. It reads no clock: its time is that of the frames drawn. */
#pragma once

#include <stdbool.h>

#include "base/nanoseconds.h"

/* In the order in which they are made. Masks have a bit for each. */
enum saving {
	SAVING_ANTIALIAS,
	SAVING_SHADOWS,
	SAVING_SOME_PIXELS,
	SAVING_MOST_PIXELS,
	SAVING_COUNT,
};

/* Start it zeroed. */
struct governor {
	unsigned savings;

	struct {
		int frames, slow;
		nanoseconds work, time;
	} spell;      /* the frames that have yet to be judged */
	int settling; /* frames to pass over first */

	/* The last saving is on trial if it has the work before it here. */
	nanoseconds work_before;
	double gains[SAVING_COUNT]; /* how many times quicker each one made a frame */
	unsigned futile;            /* those that gained nothing, at this much work */
	nanoseconds futile_work;

	nanoseconds calm;      /* since a frame was last slow, or a saving undone */
	nanoseconds probation; /* a saving that is needed again within this was undone too soon */
	int relapses;
};

struct governed_frame {
	nanoseconds work, period;
	bool missed;
	unsigned allowed; /* the savings that the settings and the screen leave open */
};

void governor_note(struct governor *governor, struct governed_frame frame);

static inline bool saves(unsigned savings, enum saving saving)
{
	return savings & 1U << saving;
}
