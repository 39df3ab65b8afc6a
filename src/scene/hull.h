/* The convex hull of what a node draws, for telling when two nodes touch. */
#pragma once

#include "scene/scene.h"

/* In the world. Start it zeroed, and keep it to fill again. */
struct hull {
	ARRAY(vec3s) points;
};

/* Of a node's shape, of the part of a figure that a joint moves, or of a whole figure. A node that
 * draws nothing is its origin. */
void hull_fill(struct hull *hull, const struct scene *scene, int node);

/* A box around the same, which costs next to nothing. */
struct bounds hull_bounds(const struct scene *scene, int node);

/* Whether they are within `margin` of each other, to about a millimetre; and if so, where. */
bool hulls_touch(const struct hull *a, const struct hull *b, float margin, vec3s *where);
