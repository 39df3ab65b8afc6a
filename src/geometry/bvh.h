/* A bounding volume hierarchy (BVH), which finds the boxes that a line segment meets. Building it
 * and searching it both have limits, so that no arrangement of boxes can make them slow. */
#pragma once

#include "base/array.h"
#include "math/bounds.h"

enum { BVH_MOST_FOUND = 32 };

/* A search passes over its own group, unless it is this one. */
enum { BVH_NO_GROUP = 0 };

struct bvh_item {
	struct bounds bounds; /* It must be finite. */
	uint32_t group;
	int id;
};

struct bvh {
	struct bvh_item *items;
	ARRAY(struct bvh_node) nodes;
};

/* The segment runs from `middle` - `reach` to `middle` + `reach`. */
struct bvh_search {
	vec3s middle, reach;
	uint32_t group;
};

/* Borrows the items, and reorders them so that neighbours in space are near in the array. */
void bvh_init(struct bvh *bvh, struct bvh_item *items, int count);
void bvh_finish(struct bvh *bvh);

/* Writes the ids of the items that the segment meets, and returns how many there are. Where boxes
 * are crowded, it gives up with those that it has, which tend to be the nearest to the middle. */
int bvh_find(const struct bvh *bvh, const struct bvh_search *search, int ids[BVH_MOST_FOUND]);
