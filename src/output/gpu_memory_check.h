/* Finds out by trial allocation whether a frame fits in GPU memory, before Mesa draws it. The Pi's
 * drivers allocate on first use, and crash or abort if a depth buffer, a GPU job or a shader does
 * not fit. */
#pragma once

#include "base/limit.h"
#include "output/gpu.h"

/* The GPU memory that is about to be allocated. */
struct demand {
	struct buffers {
		int count;
		int64_t bytes;  /* The size of each buffer. */
	} color, ancillary; /* Depth and multisampled buffers are ancillary. */
	bool scanout;       /* On a Pi 4 or 5, only colour buffers for scanout come from CMA. */
	int64_t other_bytes;
};

static inline int64_t buffers_bytes(struct buffers buffers)
{
	return buffers.count * buffers.bytes;
}

static inline int64_t demand_bytes(struct demand demand)
{
	return buffers_bytes(demand.color) + buffers_bytes(demand.ancillary) + demand.other_bytes;
}

/* Allocates the buffers and a margin, frees them again, and returns whether all of them fitted. For
 * GPUs other than the Pi's it returns true without a trial. */
bool gpu_memory_try(struct gpu *gpu, struct demand demand);

/* Calls gpu_memory_try, and sets an error if the demand does not fit. */
bool gpu_memory_check(struct gpu *gpu, struct demand demand, struct error *error);

/* Checks the demand of a frame's surface and scene, unless an earlier trial still covers it. */
bool gpu_memory_check_frame(struct gpu *gpu, struct demand surface, const struct view *view,
                            struct viewport viewport, struct error *error);
