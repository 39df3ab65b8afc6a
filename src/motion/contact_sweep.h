/* Tells a node's continuous motion between ticks from its jumps, for swept collision tests. A move
 * is continuous if it resembles the move before or after it. This needs no hint from whatever moved
 * the node, so it works alike for poses, step keyframes, loop seams and a change of parent. */
#pragma once

#include "math/bounds.h"

enum { SWEEP_SAMPLES = 4 };

/* Where a node was, at one tick or at several in a row. */
struct sweep_sample {
	mat4s world;
	struct bounds bounds;
	int64_t pause; /* The ticks for which the node then stayed there or was not sampled. */
};

/* The recent samples of one node. It owns no memory. */
struct sweep {
	struct sweep_sample samples[SWEEP_SAMPLES]; /* A ring buffer, from newest to oldest. */
	unsigned newest;
	struct bounds bounds; /* It encloses all that the latest tick may have swept. */
};

/* Starts the history with the node at rest. */
void sweep_init(struct sweep *sweep, const mat4s *world, struct bounds bounds);

/* Records where the node is, `ticks` after the last call. */
void sweep_extend(struct sweep *sweep, const mat4s *world, struct bounds bounds, int64_t ticks);

/* Returns the matrix that takes the node's points back to where its latest continuous move began,
 * or the identity if the node has stood still or jumped. The first move from rest is known to be
 * continuous only when the second comes, so those two are swept together. */
mat4s sweep_rewind(const struct sweep *sweep);
