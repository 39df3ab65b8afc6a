/* A scene and its motion, together with the settings that they were built from. */
#pragma once

#include "asset/stock.h"
#include "config/settings.h"
#include "motion/motion.h"

struct exhibit {
	struct settings *settings;
	struct scene scene;
	struct motion motion;
	struct stock *stock; /* borrowed */

	/* A client's section names a parent or a clip that a reload took away. It waits, hidden or
	 * without that clip, until that comes back. */
	bool has_orphans;
};

/* Takes the settings, whose files must be loaded. Clients' sections may be orphans, except for
 * `changed`, which may be NULL. Returns NULL on failure. */
struct exhibit *exhibit_build(struct settings *settings, struct stock *stock,
                              const struct section *changed, struct error *error);
void exhibit_destroy(struct exhibit *exhibit);

/* Adds a new section, without the cost of a rebuild. A failure changes nothing. */
bool exhibit_extend(struct exhibit *exhibit, struct section *section, nanoseconds now,
                    struct error *error);
