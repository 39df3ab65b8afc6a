/* Mounts. A humanoid's skeleton is often in centimetres, under a root that shrinks it. A node
 * between a joint and what hangs from it undoes that, so that one prop fits every humanoid. */
#pragma once

#include "engine/world.h"

/* `parent` may be any node, or NO_NODE. */
bool attachment_is_needed(const struct world *world, int parent);

/* The node to hang from in place of `parent`: its mount, added at first use, or else itself. */
int attachment_on(struct world *world, int parent);

/* Whether a node is a mount from which nothing hangs any more. It may be NO_NODE. */
bool attachment_is_unused(const struct scene *scene, int node);
