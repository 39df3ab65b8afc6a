/* Describes a part of a render target as a set of square tiles, and covers such a set with a few
 * scissor rectangles. */
#pragma once

#include <stdint.h>

#include "math/bounds.h"
#include "scene/render_settings.h"

enum { REGION_SIDE = 64, MOST_SCISSORS = 8 };

/* A rectangle of tiles or pixels, from the target's bottom left. It excludes `right` and `top`. */
struct area {
	int left, bottom, right, top;
};

/* Divides a target into at most REGION_SIDE tiles each way. The tiles line up with its top left
 * corner, as a GPU's own do. */
struct tiling {
	struct size pixels;
	int side;  /* A tile's side in pixels. */
	int below; /* How many pixels of the lowest tiles lie below the target. */
};

/* Each row has a bit for each tile. A zeroed region is empty. */
struct tile_region {
	uint64_t rows[REGION_SIDE];
};

/* Rectangles of tiles that do not overlap. */
struct cover {
	struct area areas[MOST_SCISSORS];
	int count;
	struct area all; /* It is the smallest rectangle around them. */
};

static inline int area_size(struct area area)
{
	return area.right > area.left && area.top > area.bottom
	           ? (area.right - area.left) * (area.top - area.bottom)
	           : 0;
}

struct area area_intersection(struct area a, struct area b);

struct tiling tiling_for(struct size pixels, bool multisampled);

/* Returns all of the tiles. */
struct area tiling_whole(struct tiling tiling);

/* Returns the pixels of some tiles, without those beyond the target's edges. */
struct area tiling_pixels(struct tiling tiling, struct area tiles);

/* Returns the tiles that lie within `margin` pixels of where the matrix projects the box. An
 * infinite margin gives all tiles, wherever the box is. */
struct area tiling_project(struct tiling tiling, const mat4s *clip_from_world, struct bounds box,
                           float margin);

void region_add(struct tile_region *region, struct area tiles);
void region_merge(struct tile_region *region, const struct tile_region *other);
bool region_contains(const struct tile_region *region, struct area tiles);
int region_count_outside(const struct tile_region *region, struct area tiles);
bool region_touches(const struct tile_region *region, struct area tiles);

/* Returns rectangles that hold all of the region, and few other tiles. A rectangle is added only if
 * it leaves out at least `least_gain` more tiles. */
struct cover region_cover(const struct tile_region *region, int least_gain);

/* Returns the number of tiles. */
int cover_size(const struct cover *cover);
