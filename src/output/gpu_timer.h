/* Finds out when the GPU finishes a frame, by polling an EGL fence from the event loop. */
#pragma once

#include <event2/event.h>

#include "base/nanoseconds.h"
#include "output/gpu.h"

struct gpu_timer;

struct gpu_timer *gpu_timer_create(struct event_base *loop);
void gpu_timer_destroy(struct gpu_timer *gpu_timer);

/* Starts timing a frame that has just been swapped. Stop the timer before destroying the gpu. */
void gpu_timer_start(struct gpu_timer *gpu_timer, struct gpu *gpu);

/* Returns how long ago the GPU finished the frame, or 0 if it is still at work. */
nanoseconds gpu_timer_idle_time(const struct gpu_timer *gpu_timer);

/* Returns when the GPU finished, known to be by `latest`, or 0 if the timer was not started. */
nanoseconds gpu_timer_stop(struct gpu_timer *gpu_timer, nanoseconds latest);
