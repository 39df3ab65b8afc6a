/* Finds a frame's damage: the parts of its surface and its shadow maps that differ from what their
 * buffers already hold. It compares draw lists, so nothing has to report its own changes. */
#pragma once

#include "frame/mesh_clusters.h"
#include "frame/region.h"
#include "frame/signature.h"

/* A back buffer that is older than this many frames is drawn whole. */
enum { OLDEST_BUFFER = 4 };

/* Says what to draw again in one render target. */
struct redraw {
	struct tiling tiling;
	bool whole;                /* The target is cleared and drawn with no scissors. */
	struct cover cover;        /* Otherwise these are the scissor rectangles. */
	struct tile_region region; /* These are their tiles. */
};

extern const struct redraw whole_redraw;

/* Each surface has its own. A zeroed tracker is ready for use, and draws its first frame whole. */
struct damage_tracker {
	struct signature now, before;
	bool has_before;
	struct tile_region
		history[OLDEST_BUFFER]; /* The surface's damage, from this frame backwards. */
	struct cluster_cache clusters;
	unsigned frames;

	struct redraw surface, shadow_maps[SHADOW_MAPS];
};

/* Says what the render targets hold before a frame is drawn. */
struct target_contents {
	int buffer_age;         /* How many frames ago the back buffer was drawn, or 0 if unknown. */
	bool multisampled;      /* The surface has MSAA, in every frame or in none. */
	bool has_shadow_maps;   /* The shadow maps are those of this tracker's last frame. */
	unsigned texture_epoch; /* It changes whenever the GPU's copy of a texture does. */
};

void damage_tracker_finish(struct damage_tracker *tracker);

/* Makes the next frame whole. Call it if a frame was not drawn as its draw list said. */
void damage_tracker_reset(struct damage_tracker *tracker);

/* Sets the tracker's `surface` and `shadow_maps` for a frame, and remembers the frame. */
void damage_tracker_update(struct damage_tracker *tracker, const struct draw_list *list,
                           struct target_contents contents);

/* Returns the share of the target's pixels that are drawn again. */
float redraw_share(const struct redraw *redraw);

/* Returns an instance's clusters, or NULL if too little of it lies outside the region to be worth
 * dividing. `tiles` is all that it may draw. */
const struct clusters *damage_tracker_clusters(struct damage_tracker *tracker,
                                               const struct mesh *mesh, struct area tiles,
                                               const struct tile_region *region);

/* Returns the tiles that a draw may touch, if the geometry stays within `box`. */
static inline struct area tiles_touched(struct tiling tiling, const struct pass *pass,
                                        struct bounds box, struct overhang overhang)
{
	return tiling_project(tiling, &pass->clip_from_world, bounds_grown(box, overhang.metres),
	                      overhang.pixels);
}
