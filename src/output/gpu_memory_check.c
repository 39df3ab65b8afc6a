#include "output/gpu_memory_check.h"

#include "render/gpu_memory_use.h"

/* The driver needs this much for shaders, command lists, tile state and uploads. */
#define MARGIN (INT64_C(4) * MIB)

/* A scene may grow by this much between two trials. Trails and text change size all the time. */
#define SLACK MIB

/* A scene's buffers need not be contiguous with each other, so they are tried in chunks. */
#define CHUNK (INT64_C(8) * MIB)

enum { TRIAL_WIDTH = 4096, TRIAL_ROW_BYTES = 4 * TRIAL_WIDTH };

/* A freed GBM buffer goes back to the kernel, whereas a GL buffer would stay in Mesa's cache. */
static bool allocate(const struct gpu *gpu, struct buffers buffers, uint32_t flags, GPtrArray *held)
{
	const uint32_t rows = (uint32_t)((buffers.bytes + TRIAL_ROW_BYTES - 1) / TRIAL_ROW_BYTES);

	for (int i = 0; i < buffers.count; i++) {
		struct gbm_bo *buffer = gbm_bo_create(gpu->gbm, TRIAL_WIDTH, rows, SCANOUT_FORMAT,
		                                      GBM_BO_USE_RENDERING | GBM_BO_USE_LINEAR | flags);
		if (!buffer)
			return false;
		g_ptr_array_add(held, buffer);
	}
	return true;
}

bool gpu_memory_try(struct gpu *gpu, struct demand demand)
{
	if (!gpu_is_pi_device(gpu))
		return true;

	g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)gbm_bo_destroy);
	const int64_t rest = MAX(demand.other_bytes, 0) + MARGIN + SLACK;
	const int chunks = (int)((rest + CHUNK - 1) / CHUNK);

	return allocate(gpu, demand.ancillary, 0, held) &&
	       allocate(gpu, demand.color, demand.scanout ? GBM_BO_USE_SCANOUT : 0, held) &&
	       allocate(gpu, (struct buffers){chunks, rest / chunks}, 0, held);
}

bool gpu_memory_check(struct gpu *gpu, struct demand demand, struct error *error)
{
	if (gpu_memory_try(gpu, demand))
		return true;
	gpu->refused_bytes = demand_bytes(demand);
	return fail(error, ERROR_GPU_MEMORY,
	            "out of GPU memory; show fewer or smaller models, or give the GPU more CMA");
}

bool gpu_memory_check_frame(struct gpu *gpu, struct demand surface, const struct view *view,
                            struct viewport viewport, struct error *error)
{
	if (!gpu_is_pi_device(gpu))
		return true;

	const struct footprint footprint = renderer_footprint(gpu->renderer, view, viewport);
	const int64_t total = footprint.resident + footprint.missing;
	struct demand demand = surface;

	demand.other_bytes += footprint.missing;
	if (demand_bytes(surface) == 0 && total <= gpu->proven_bytes)
		gpu->proven_bytes = MIN(gpu->proven_bytes, total + SLACK);
	else if (gpu_memory_check(gpu, demand, error))
		gpu->proven_bytes = total + SLACK;
	else
		return false;
	return true;
}
