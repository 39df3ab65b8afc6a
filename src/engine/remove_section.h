/* Removes a section without a rebuild, in time proportional to the section and not to the scene.
 * Its resources are released at once, but its array slots stay vacant until a rebuild. */
#pragma once

#include "engine/world.h"

/* Removes any section but the camera. Its children must have been removed already, and the caller
 * relinks the sections that name it. A section that always exists returns to its defaults. */
void world_prune(struct world *world, const struct section *section, nanoseconds now);

/* Returns whether so many slots are vacant that the removals amortize the cost of a rebuild. */
bool world_is_sparse(const struct world *world);
