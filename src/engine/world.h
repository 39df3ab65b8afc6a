/* Builds a world: a scene graph and its animation state, with the settings that they come from. */
#pragma once

#include "config/settings.h"
#include "engine/references.h"
#include "load/builtins.h"
#include "motion/contact_events.h"
#include "motion/motion.h"
#include "motion/motion_blur_history.h"
#include "scene/view.h"

/* An overlay in the world. Its pointers are borrowed from its section. */
struct placed_overlay {
	struct overlay overlay;
	struct texture *image;
	const struct font *font;
	int node; /* The node that it follows, or NO_NODE. */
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
	GHashTable *overlay_by_name, *contact_by_name; /* Indices into the two arrays. */
	GHashTable *parts_by_figure;  /* It has the figures that have parts: see figure_parts.h. */
	ARRAY(int) unprimed_contacts; /* Indices that the owner primes and clears. */
	int vacancies;                /* The number of vacant drawables, overlays and contacts. */
	struct motion_blur_history blur;

	/* The titles of clients' sections that name a removed node, part or clip. Each such orphan
	 * stays hidden, or does without it, until it exists again. */
	GHashTable *orphans;
};

/* Takes ownership of the settings, whose files must be loaded. Clients' sections may be orphans,
 * except for `changed`, which may be NULL. Returns NULL on failure. */
struct world *world_build(struct settings *settings, struct builtins *builtins,
                          GHashTable *coreset_cache, const struct section *changed,
                          struct error *error);
void world_destroy(struct world *world);

/* Returns whether the world has, or can load, a font for any text that the section shows. */
bool world_can_show(struct world *world, const struct section *section, struct error *error);

/* Adds a new section, without the cost of a rebuild. A failure changes nothing. */
bool world_extend(struct world *world, struct section *section, nanoseconds now,
                  struct error *error);

/* Resolves the names in a contact, an overlay or a figure's `idle` again, without the cost of a
 * rebuild. `changed` is as for world_build. A failure changes nothing. */
bool world_relink(struct world *world, const struct section *section, const struct section *changed,
                  nanoseconds now, struct error *error);

/* Gives each contact of a new world the history of the contact with the same name in `old`. */
void world_inherit_contacts(struct world *world, const struct world *old);

/* Removes any section but the camera. Its children must have been removed already, and the caller
 * relinks the sections that name it. A section that always exists returns to its defaults. */
void world_prune(struct world *world, const struct section *section, nanoseconds now);

/* Returns whether so many slots are vacant that the removals amortize the cost of a rebuild. */
bool world_is_sparse(const struct world *world);

/* Adds the world's transient draws and sprites to a view of its scene. */
void transient_draws_build(struct world *world, struct view *view);
