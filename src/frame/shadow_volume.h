/* Finds the tiles of the surface on which a caster's shadow may fall. */
#pragma once

#include "frame/draw_list.h"
#include "frame/region.h"

/* What the shadow volumes of one frame share. */
struct shadow_volumes {
	const struct draw_list *list;
	struct tiling tiling;
	struct bounds receivers;
	bool has_unbounded_receiver;
	float lookup_offset; /* How far a receiver looks beyond the normal bias, in metres. */
};

/* The list must have shadows, and must outlive the result. `tiling` is the surface's. */
struct shadow_volumes shadow_volumes_for(const struct draw_list *list, struct tiling tiling);

/* Adds the tiles for a caster that stays within `box`, unless it is `unbounded`. */
void shadow_volume_add(const struct shadow_volumes *volumes, struct bounds box, bool unbounded,
                       struct tile_region *region);
