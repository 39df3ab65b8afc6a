/* The last few ticks' world matrices, from which motion blur is drawn. */
#pragma once

#include "motion/trail.h"

/* Start it zeroed. */
struct motion_blur_history {
	ARRAY(mat4s) worlds; /* a ring of `slots` whole sets */
	int nodes, slots, filled;
	int64_t newest_tick;
};

void motion_blur_finish(struct motion_blur_history *blur);

/* The scene is as it is at that tick. Ticks that were skipped before it are interpolated. */
void motion_blur_record(struct motion_blur_history *blur, const struct scene *scene, int64_t tick);

/* Fills the scene's exposures, evenly over the time that the shutter was open before `now`. */
void motion_blur_expose(const struct motion_blur_history *blur, struct scene *scene,
                        nanoseconds now);
