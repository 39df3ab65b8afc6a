/* Tells a node's travel between ticks from its jumps, for swept collision tests. A move is travel
 * if it resembles the move before or after it. That needs no word from whatever moved the node, so
 * it holds alike for poses, step keys, the seam of a loop and a change of parent. */
#pragma once

#include "math/bounds.h"

enum { SWEEP_STATIONS = 4 };

/* A place that a node was seen in, at one tick or at several in a row. */
struct station {
	mat4s world;
	struct bounds bounds;
	int64_t pause; /* ticks for which it then stayed there or was not looked at */
};

/* It owns nothing. */
struct sweep {
	struct station stations[SWEEP_STATIONS]; /* a ring, from the newest to the oldest */
	unsigned newest;
	struct bounds bounds; /* around all that the latest tick may have swept */
};

/* Starts it at rest. */
void sweep_init(struct sweep *sweep, const mat4s *world, struct bounds bounds);

/* Notes where the node is, `ticks` after the last call. */
void sweep_extend(struct sweep *sweep, const mat4s *world, struct bounds bounds, int64_t ticks);

/* The matrix that takes the node's points back to where its latest travel began. It is the identity
 * if the node has stood still or jumped. The first move from rest is known to be travel only when
 * the second comes, so those two are swept together. */
mat4s sweep_rewind(const struct sweep *sweep);
