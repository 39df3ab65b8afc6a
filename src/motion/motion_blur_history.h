/* Keeps the last few ticks' world matrices, and interpolates them for motion blur's exposures. */
#pragma once

#include "motion/trail.h"

/* Start it zeroed. */
struct motion_blur_history {
	ARRAY(mat4s) worlds; /* A ring buffer of `slots` sets, each of `nodes` matrices. */
	int nodes, slots, filled;
	int64_t newest_tick;
};

void motion_blur_finish(struct motion_blur_history *blur);

/* Records the scene, which must be posed at `tick`. Skipped ticks before it are interpolated. */
void motion_blur_record(struct motion_blur_history *blur, const struct scene *scene, int64_t tick);

/* Fills the scene's exposures, spaced evenly over the `motion_blur` seconds before `now`. */
void motion_blur_expose(const struct motion_blur_history *blur, struct scene *scene,
                        nanoseconds now);
