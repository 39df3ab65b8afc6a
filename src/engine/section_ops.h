/* Says what each kind of section does to a world, in one table of operations. */
#pragma once

#include "engine/world.h"

struct world_builder {
	struct world *world;
	const struct section *changed;
	nanoseconds now;
	unsigned char *progress; /* Per section; NULL if all the others are already built. */
	struct error *error;
};

/* Looks up the node that a key names. Sets NO_NODE if `name` is NULL or the section is orphaned. */
bool world_find_linked(const struct world_builder *builder, const struct section *section,
                       const char *key, const char *name, int *node);

/* An operation is NULL where the kind has nothing to do. */
struct section_ops {
	/* Fills in the section's new node. `figure` is NULL unless it has a model, and is taken over.
	 */
	void (*add)(struct world *world, int node, int rank, const struct figure *figure);
	/* Resolves the names that it uses, once all nodes exist. A failure changes nothing. */
	bool (*link)(const struct world_builder *builder, const struct section *section);
	/* Copies values into the scene: the section's own, or a tween's intermediate ones. */
	void (*apply)(struct world *world, const struct section *section, const struct values *values);
	/* Releases what `link` made. */
	void (*remove)(struct world *world, const char *name);
};

extern const struct section_ops section_ops[SECTION_KIND_COUNT];
