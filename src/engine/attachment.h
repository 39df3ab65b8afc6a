/* Inserts attachment nodes, which cancel a joint's scale so that one prop fits every humanoid. A
 * humanoid's skeleton is often in centimetres, under a root that shrinks it. */
#pragma once

#include "engine/world.h"

/* Returns whether a child of `parent` needs an attachment. `parent` may be any node, or NO_NODE. */
bool attachment_is_needed(const struct world *world, int parent);

/* Returns the attachment of `parent`, added at first use, or `parent` itself if it needs none. */
int attachment_on(struct world *world, int parent);

/* Returns whether a node is an attachment that has no children left. `node` may be NO_NODE. */
bool attachment_is_unused(const struct scene *scene, int node);
