/* When a tracker's frames were taken, as opposed to when they came. */
#pragma once

#include "motion/tracking/kalman.h"

/* Start it zeroed. Times are in seconds. */
struct sample_clock {
	float period; /* the usual time between frames */
	float age;    /* by which the last frame came later than the promptest do */
	bool stamped;
	double stamp; /* the last frame's, on the sender's clock */
};

/* For a frame that comes `elapsed` after the last. `stamp` is NAN if it has none. Returns false for
 * one that is older than the last. */
bool sample_clock_update(struct sample_clock *sample_clock, double stamp, float elapsed,
                         struct sample_timing *timing);
