/* Keeps a reverse index of the names by which sections refer to each other. It finds all that
 * adding or removing a section affects, at a cost that does not grow with the rest of the scene. */
#pragma once

#include "base/multimap.h"
#include "config/settings.h"

struct world;

/* Start it zeroed. Each map leads from a name to section ids, which are in the order of the
 * settings. A name is entered whether or not its node or clip exists. */
struct references {
	struct multimap nodes;       /* Sections that name the node, or a joint or part of it. */
	struct multimap idle_users;  /* Figures that have the clip in `idle`. */
	struct multimap clip_owners; /* Sections whose file contains the clip. */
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

static inline bool section_key_is_from_client(const struct section *section, const char *key)
{
	return section_assignment(section, key) && !section_key_is_from_file(section, key);
}

/* The other sections that change when a section is added or removed. */
struct impact {
	ARRAY(struct section *) removed; /* Owned references, with parents before children. */
	GHashTable *removed_titles;

	/* Sections that stay, but in which a name now resolves differently. They are borrowed from the
	 * settings, and one may be listed more than once. */
	ARRAY(const struct section *) relinked;
	bool needs_rebuild; /* world_relink cannot handle one of them, or may fail on it. */
};

struct impact impact_of_adding(const struct world *world, const struct section *section);
struct impact impact_of_removing(const struct world *world, const struct section *section);
void impact_finish(struct impact *impact);

typedef struct impact impact_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(impact_t, impact_finish)
