/* Which sections refer to which by name. It finds all that adding or removing a section affects, at
 * a cost that does not grow with the rest of the scene. */
#pragma once

#include "base/multimap.h"
#include "config/settings.h"

struct world;

/* Start it zeroed. Each map leads from a name to the tickets of sections, which are in the order of
 * the settings. A name is entered whether or not anything has it. */
struct references {
	struct multimap nodes;       /* sections that name that node, or one of its joints */
	struct multimap idlers;      /* figures with that clip in `idle` */
	struct multimap clip_owners; /* sections whose file has that clip */
};

void references_finish(struct references *references);

/* The section must be in the settings. */
void references_add(struct references *references, const struct settings *settings,
                    const struct section *section);
void references_remove(struct references *references, const struct settings *settings,
                       const struct section *section);

/* A name from the config file must resolve, while a client's may wait as an orphan. */
static inline bool section_key_is_from_file(const struct section *section, const char *key)
{
	const struct assignment *assignment = section_assignment(section, key);
	return assignment && assignment->origin.file;
}

/* What else changes when a section is added or removed. */
struct impact {
	ARRAY(struct section *) removed; /* references, each before those that hang from it */
	GHashTable *removed_titles;

	/* Sections that stay, but in which a name now leads elsewhere. They are borrowed from the
	 * settings, and one may come more than once. */
	ARRAY(const struct section *) relinked;
	bool needs_rebuild; /* world_relink will not do for one of them, or may refuse it */
};

struct impact impact_of_adding(const struct world *world, const struct section *section);
struct impact impact_of_removing(const struct world *world, const struct section *section);
void impact_finish(struct impact *impact);

typedef struct impact impact_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(impact_t, impact_finish)
