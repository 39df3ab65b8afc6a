/* A scene and its motion, together with the settings that they were built from. */
#pragma once

#include "asset/stock.h"
#include "config/settings.h"
#include "motion/contact.h"
#include "motion/motion.h"
#include "motion/shutter.h"
#include "stage/references.h"

/* The pointers are borrowed from its section. */
struct placed_overlay {
	struct overlay overlay;
	struct texture *image;
	const struct font *font;
	int node; /* or NO_NODE */
	bool hidden, orphaned;
};

struct exhibit {
	struct settings *settings;
	struct scene scene;
	struct motion motion;
	struct references references;
	struct stock *stock;       /* borrowed */
	GHashTable *coreset_cache; /* borrowed */

	ARRAY(struct placed_overlay) overlays;
	ARRAY(struct contact) contacts;
	GHashTable *overlay_by_name, *contact_by_name; /* their indices */
	ARRAY(int) unprimed_contacts;                  /* for the owner to prime and clear */
	int vacancies;                                 /* among the drawables, overlays and contacts */
	struct shutter shutter;

	/* The titles of clients' sections that name a node or a clip which has been taken away. Each
	 * waits, hidden or without it, until that comes back. */
	GHashTable *orphans;
};

/* Takes the settings, whose files must be loaded. Clients' sections may be orphans, except for
 * `changed`, which may be NULL. Returns NULL on failure. */
struct exhibit *exhibit_build(struct settings *settings, struct stock *stock,
                              GHashTable *coreset_cache, const struct section *changed,
                              struct error *error);
void exhibit_destroy(struct exhibit *exhibit);

/* Whether the exhibit has, or can get, all else that a section needs: a font for its text. */
bool exhibit_can_show(struct exhibit *exhibit, const struct section *section, struct error *error);

/* Adds a new section, without the cost of a rebuild. A failure changes nothing. */
bool exhibit_extend(struct exhibit *exhibit, struct section *section, nanoseconds now,
                    struct error *error);

/* Resolves the names in a contact, an overlay or a figure's `idle` again, without the cost of a
 * rebuild. `changed` is as for exhibit_build. A failure changes nothing. */
bool exhibit_relink(struct exhibit *exhibit, const struct section *section,
                    const struct section *changed, nanoseconds now, struct error *error);

/* Gives the contacts of a new exhibit the history of their namesakes in the one before. */
void exhibit_inherit_contacts(struct exhibit *exhibit, const struct exhibit *old);
