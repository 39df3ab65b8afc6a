/* Tests whether two nodes touch, by GJK on the convex hulls of what they draw. The hulls are those
 * of the meshes' coresets, so the cost of a test does not grow with the number of triangles. */
#pragma once

#include "geometry/hull_coreset.h"
#include "scene/scene.h"

/* The hull of a node's shape, of the part of a figure that a joint moves, or of a whole figure. A
 * node that draws nothing is its origin. Give it a node, and start the rest zeroed. */
struct hull {
	int node;
	ARRAY(struct coreset *) coresets; /* Each drawable has a reference here, or NULL. */
};

void hull_finish(struct hull *hull);

/* Takes the coresets of the meshes that the node now draws. Call it before the first test, and
 * again whenever they may have changed. */
void hull_update(struct hull *hull, const struct scene *scene, GHashTable *coreset_cache);

/* Returns a box around the hull, at a cost in proportion to its bones. */
struct bounds hull_bounds(const struct hull *hull, const struct scene *scene);

/* Returns whether the hulls are within `margin`, to about a millimetre, and if so sets `where`.
 *
 * `rewinds` is NULL, or a matrix for each hull. Every point has then come in a straight line from
 * where that matrix puts it, and hulls that began to touch on the way count too. Two that touched
 * at the start and have only parted do not. */
bool hulls_touch(const struct hull *a, const struct hull *b, const struct scene *scene,
                 const mat4s *rewinds, float margin, vec3s *where);
