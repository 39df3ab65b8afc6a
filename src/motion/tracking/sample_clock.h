/* Estimates when a tracker's frames were captured, from their timestamps and arrival times. */
#pragma once

#include "motion/tracking/kalman.h"

/* Start it zeroed. Times are in seconds. */
struct sample_clock {
	float period; /* The usual time between frames. */
	float age;    /* The last frame's latency beyond that of the fastest frames. */
	bool stamped;
	double stamp; /* The last frame's timestamp, on the sender's clock. */
};

/* Computes the timing of a frame that arrives `elapsed` after the last. `stamp` is NAN if it has
 * none. Returns false if the frame is older than the last. */
bool sample_clock_update(struct sample_clock *sample_clock, double stamp, float elapsed,
                         struct sample_timing *timing);
