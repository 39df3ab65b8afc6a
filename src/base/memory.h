/* Tracks the memory budget: how much the loaded files and their copies on the GPU take, and how
 * much they may take. The counters cover the whole process, and any thread may use them. */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum memory_pool {
	MEMORY_FIXED,    /* Meshes, clips and all else that cannot be made smaller once it is loaded. */
	MEMORY_TEXTURES, /* The GPU's textures, which shrink to fit in what is left. */
	MEMORY_POOL_COUNT,
};

struct memory_limits {
	int64_t budget;  /* The whole budget in bytes. */
	int64_t taken;   /* The bytes that the scene holds, besides the file being loaded. */
	int max_texture; /* The longest side that a texture may have, in pixels. */
};

/* Makes limits from the keys of [assets]. A value of 0 stands for auto. */
struct memory_limits memory_limits_for(float budget_mib, float max_texture);

/* Adds bytes to a pool's counter. A negative count gives bytes back. */
void memory_charge(enum memory_pool pool, int64_t bytes);
int64_t memory_used(enum memory_pool pool);

/* Checks that `bytes` fit beside those taken. An eighth of the budget is kept for textures. */
bool memory_fits(const struct memory_limits *limits, int64_t bytes, struct error *error);

/* Returns how many bytes the GPU's textures may take now. */
int64_t memory_for_textures(const struct memory_limits *limits);

/* Returns a field of /proc/meminfo, such as "CmaTotal", in bytes; or 0 if the kernel lacks it. */
int64_t memory_info(const char *field);

int64_t memory_of_machine(void);
