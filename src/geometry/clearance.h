/* Finds where one of a model's surfaces lies just above another, as a label does on a bottle or a
 * shirt on a body. If simplification moved either by more than the gap, the lower would show. */
#pragma once

#include "scene/model.h"

/* How far a surface may move towards its front and towards its back, in its mesh's units. Each is
 * half of the gap to the next layer, which may move as far, or infinite if no layer is near. */
struct clearance {
	float above, below;
};

#define UNLIMITED_CLEARANCE ((struct clearance){INFINITY, INFINITY})

static inline bool clearance_is_limited(struct clearance clearance)
{
	return MIN(clearance.above, clearance.below) < INFINITY;
}

static inline struct clearance clearance_least(struct clearance a, struct clearance b)
{
	return (struct clearance){MIN(a.above, b.above), MIN(a.below, b.below)};
}

/* Returns the clearance at each vertex of each mesh in turn, given every joint's matrix. The
 * meshes must have been analyzed. The caller frees the array. */
struct clearance *model_find_clearances(const struct model *model, const mat4s *worlds);
