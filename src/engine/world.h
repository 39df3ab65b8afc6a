/* A scene and its motion, together with the settings that they were built from. */
#pragma once

#include "config/settings.h"
#include "engine/references.h"
#include "load/builtins.h"
#include "motion/contact.h"
#include "motion/motion.h"
#include "motion/motion_blur.h"

/* The pointers are borrowed from its section. */
struct placed_overlay {
	struct overlay overlay;
	struct texture *image;
	const struct font *font;
	int node; /* or NO_NODE */
	bool hidden, orphaned;
};

struct world {
	struct settings *settings;
	struct scene scene;
	struct motion motion;
	struct references references;
	struct builtins *builtins; /* borrowed */
	GHashTable *coreset_cache; /* borrowed */

	ARRAY(struct placed_overlay) overlays;
	ARRAY(struct contact) contacts;
	GHashTable *overlay_by_name, *contact_by_name; /* their indices */
	ARRAY(int) unprimed_contacts;                  /* for the owner to prime and clear */
	int vacancies;                                 /* among the drawables, overlays and contacts */
	struct motion_blur_history blur;

	/* The titles of clients' sections that name a node or a clip which has been taken away. Each
	 * waits, hidden or without it, until that comes back. */
	GHashTable *orphans;
};

/* Takes the settings, whose files must be loaded. Clients' sections may be orphans, except for
 * `changed`, which may be NULL. Returns NULL on failure. */
struct world *world_build(struct settings *settings, struct builtins *builtins,
                          GHashTable *coreset_cache, const struct section *changed,
                          struct error *error);
void world_destroy(struct world *world);

/* Whether the exhibit has, or can get, all else that a section needs: a font for its text. */
bool world_can_show(struct world *world, const struct section *section, struct error *error);

/* Adds a new section, without the cost of a rebuild. A failure changes nothing. */
bool world_extend(struct world *world, struct section *section, nanoseconds now,
                  struct error *error);

/* Resolves the names in a contact, an overlay or a figure's `idle` again, without the cost of a
 * rebuild. `changed` is as for world_build. A failure changes nothing. */
bool world_relink(struct world *world, const struct section *section, const struct section *changed,
                  nanoseconds now, struct error *error);

/* Gives the contacts of a new exhibit the history of their namesakes in the one before. */
void world_inherit_contacts(struct world *world, const struct world *old);
