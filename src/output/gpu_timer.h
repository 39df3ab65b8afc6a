/* Finds out when the GPU finishes a frame, without holding up the loop. */
#pragma once

#include <event2/event.h>

#include "base/nanoseconds.h"
#include "output/gpu.h"

struct gpu_timer;

struct gpu_timer *gpu_timer_create(struct event_base *loop);
void gpu_timer_destroy(struct gpu_timer *gpu_timer);

/* Just after a frame has been swapped. Stop it before the gpu goes. */
void gpu_timer_start(struct gpu_timer *gpu_timer, struct gpu *gpu);

/* Returns how long ago the GPU finished the frame, or 0 if it is still at work. */
nanoseconds gpu_timer_idle_time(const struct gpu_timer *gpu_timer);

/* When the GPU finished, which is known to be by `latest`; or 0 if it was not started. */
nanoseconds gpu_timer_stop(struct gpu_timer *gpu_timer, nanoseconds latest);
