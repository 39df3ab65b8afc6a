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

struct trail {
	int node;
	float width;
	vec3s color;
	int length;           /* in ticks */
	struct points points; /* one a tick, oldest first, with room for `length` */
};

/* Keeps the newest of `points`, which may be its own. */
void trail_refill(struct trail *trail, struct points points, int length);

void trail_extend(struct trail *trail, vec3s position);

/* A line to `head` that fades with age. Returns a reference, or NULL if it has not moved. */
struct mesh *trail_mesh(const struct trail *trail, vec3s head);
