/* Estimates and releases the GPU memory that the renderer uses, apart from its surface. */
#pragma once

#include "render/renderer.h"
#include "render/texture_cache.h"

/* Both are estimates in bytes. */
struct footprint {
	int64_t resident; /* The memory that is allocated already. */
	int64_t missing;  /* The memory that drawing the scene may add. */
};

/* Returns the size of a 32-bit image, which is allocated in whole tiles. */
int64_t tiled_bytes(struct size size);

/* Returns the most that a shadow map takes. */
int64_t shadow_map_bytes(void);

int64_t renderer_resident_bytes(const struct renderer *renderer);

/* Estimates the memory for all that is not hidden, since the camera may turn to it. It first frees
 * what the frame will not keep. */
struct footprint renderer_footprint(struct renderer *renderer, const struct view *view,
                                    struct viewport viewport);

/* Returns the renderer's texture cache, which the renderer still owns. */
struct textures *renderer_textures(struct renderer *renderer);

/* Frees the shadow map, the accumulator and hidden textures, and has the driver let go of all that
 * was deleted. */
void renderer_release_targets(struct renderer *renderer);
