/* A scene and its motion, together with the settings that they were built from. */
#pragma once

#include "asset/stock.h"
#include "config/settings.h"
#include "motion/contact.h"
#include "motion/motion.h"
#include "motion/shutter.h"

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
	struct stock *stock; /* borrowed */
	GHashTable *lenders; /* by a clip's name, a reference to the first section whose file has it */

	ARRAY(struct placed_overlay) overlays;
	GHashTable *overlay_by_name;
	ARRAY(struct contact) contacts;
	struct shutter shutter;
	int timed_shaders; /* how many drawables have one that moves by itself */

	/* A client's section names a node or a clip that a reload took away. It waits, hidden or
	 * without it, until that comes back. */
	bool has_orphans;
};

/* Takes the settings, whose files must be loaded. Clients' sections may be orphans, except for
 * `changed`, which may be NULL. Returns NULL on failure. */
struct exhibit *exhibit_build(struct settings *settings, struct stock *stock,
                              const struct section *changed, struct error *error);
void exhibit_destroy(struct exhibit *exhibit);

/* Whether the exhibit has, or can get, all else that a section needs: a font for its text. */
bool exhibit_can_show(struct exhibit *exhibit, const struct section *section, struct error *error);

/* Adds a new section, without the cost of a rebuild. A failure changes nothing. */
bool exhibit_extend(struct exhibit *exhibit, struct section *section, nanoseconds now,
                    struct error *error);
