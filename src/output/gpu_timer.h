/* Finds out when the GPU finishes a frame, by polling an EGL fence from the event loop. */
#pragma once

#include <event2/event.h>

#include "base/nanoseconds.h"
#include "output/gpu.h"

struct gpu_timer {
	struct event *timer;
	struct gpu *gpu;
	nanoseconds started, finished;
	nanoseconds recent[2]; /* The GPU times of the last two frames. */
};

void gpu_timer_init(struct gpu_timer *gpu_timer, struct event_base *loop);
void gpu_timer_finish(struct gpu_timer *gpu_timer);

/* Starts timing a frame that has just been swapped. The gpu must last until the timer stops. */
void gpu_timer_start(struct gpu_timer *gpu_timer, struct gpu *gpu);

/* Returns how long ago the GPU finished the frame, or 0 if it is still at work. */
nanoseconds gpu_timer_idle_time(const struct gpu_timer *gpu_timer);

/* Returns when the GPU finished, which is known to be by `latest`. */
nanoseconds gpu_timer_stop(struct gpu_timer *gpu_timer, nanoseconds latest);
