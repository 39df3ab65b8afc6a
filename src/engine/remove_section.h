/* Removes a section without a rebuild, at a cost that goes with the section and not with the scene.
 * What it held is released at once, but its places in the arrays stay vacant until a rebuild. */
#pragma once

#include "engine/world.h"

/* For any section but the camera. What hangs from it must have been pruned already, and the caller
 * relinks the sections that name it. One that always exists returns to its defaults. */
void world_prune(struct world *world, const struct section *section, nanoseconds now);

/* Whether so many places are vacant that the removals have paid for a rebuild. */
bool world_is_sparse(const struct world *world);
