/* Resolves a node's `parent` to what it hangs from. On a humanoid that may be an attachment: a node
 * beneath a joint, which is added for its first child so that one prop fits every humanoid. A mount
 * cancels the scale that the file gives a joint, and a grip lies in the palm of a hand. */
#pragma once

#include "engine/world.h"

struct attachment {
	int node;       /* The node that was named, a grip's wrist, or NO_NODE for the world. */
	enum side grip; /* It is SIDE_COUNT unless a grip was named. */
};

/* Returns no node and no grip unless a grip has that full name. A file's own joint outranks it. */
struct attachment attachment_find_grip(const struct world *world, const char *name);

/* Returns whether a node comes between `attachment.node` and the child. */
bool attachment_is_needed(const struct world *world, struct attachment attachment);

/* Returns the child's parent in the scene, which is added if it is the first child. */
int attachment_use(struct world *world, struct attachment attachment);
