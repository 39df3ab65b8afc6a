/* Estimates how long a frame takes on each Raspberry Pi, before any frame has been timed. */
#pragma once

#include "base/nanoseconds.h"
#include "output/quality.h"

struct frame_estimate {
	nanoseconds least;   /* No scene is quicker, because this is the time to move its pixels. */
	nanoseconds typical; /* This is the time for a scene like the default one. */
};

/* `size` is the picture's size at full resolution. Both times are 0 for an unknown model. */
struct frame_estimate estimate_frame(enum gpu_model model, struct size size, unsigned savings);
