/* Records a node's recent positions, and builds a fading polyline from them. */
#pragma once

#include "base/nanoseconds.h"
#include "scene/scene.h"

/* All history is sampled at fixed ticks of the scene's clock, never once a frame, so that a replay
 * gives the same result. */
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
	int length;           /* The trail's length in ticks. */
	struct points points; /* One point per tick, oldest first, with room for `length`. */
};

/* Refills the trail with the newest `length` of `points`, which may be the trail's own. */
void trail_refill(struct trail *trail, struct points points, int length);

/* Fills an empty mesh of strokes with a line to `head` that fades with age, and seals it. */
void trail_fill_mesh(const struct trail *trail, vec3s head, struct mesh *mesh);
