/* Finds out whether a frame fits in GPU memory before Mesa is asked to draw it. The Pi's drivers
 * allocate on first use, and crash or abort if a depth buffer, a job or a shader does not fit. */
#pragma once

#include "base/limit.h"
#include "output/gpu.h"

/* These are buffers that are about to be allocated. */
struct demand {
	struct buffers {
		int count;
		int64_t bytes;  /* of each */
	} color, ancillary; /* Depth and multisampled buffers are ancillary. */
	bool scanout;       /* On a Pi 4 or 5, such colour buffers come from CMA and no others do. */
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

/* Allocates the buffers and a margin, frees them again, and returns whether all of them fitted. It
 * is true without a trial for GPUs other than the Pi's. */
bool headroom_try(struct gpu *gpu, struct demand demand);

/* Makes that trial, and sets an error if it fails. */
bool headroom_check(struct gpu *gpu, struct demand demand, struct error *error);

/* Makes that trial for a frame's surface and scene, unless an earlier trial still covers it. */
bool headroom_check_frame(struct gpu *gpu, struct demand surface, const struct scene *scene,
                          struct viewport viewport, struct error *error);
