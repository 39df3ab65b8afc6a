/* Where a node has been. */
#pragma once

#include "base/nanoseconds.h"
#include "scene/scene.h"

/* Whatever remembers the past does so at fixed ticks of the scene's clock, never once a frame, so
 * that a replay remembers the same. */
#define TICK (SECOND / 120)

struct points {
	vec3s *items;
	int count;
};

/* Appends the position at a tick that is `ticks` after the last, and keeps the newest `length`.
 * Skipped ticks get points on the straight line between the two. */
void points_extend(struct points *points, int length, vec3s position, int64_t ticks);

struct trail {
	int node;
	float width;
	vec4s color;
	int length;           /* in ticks */
	struct points points; /* one a tick, oldest first, with room for `length` */
};

/* Keeps the newest of `points`, which may be its own. */
void trail_refill(struct trail *trail, struct points points, int length);

/* A line to `head` that fades with age. Returns a reference, or NULL if it has not moved. */
struct mesh *trail_mesh(const struct trail *trail, vec3s head);
