/* Changes of settings. Each is all or nothing, and keeps poses and playing clips. */
#pragma once

#include "engine/engine.h"

/* What a request has set in a section. */
struct change {
	int keys;       /* the section's last so many assignments */
	unsigned parts; /* of its transform; these replace any pose */
	nanoseconds over;
};

/* Takes the settings, and adds the sections that clients made. */
bool engine_reload(struct engine *engine, struct settings *settings, struct error *error);

/* Adds or replaces a section, whose files must be loaded. */
bool engine_put(struct engine *engine, struct section *section, struct change change,
                struct error *error);

/* With all that hangs from it. A section that always exists returns to its defaults. */
bool engine_remove(struct engine *engine, const struct section *section, struct error *error);

/* Has users' shaders built before they are accepted, starting with those that the stage has. */
bool engine_check_shaders(struct engine *engine,
                          bool (*check)(const struct material *material, void *data,
                                        struct error *error),
                          void *data, struct error *error);

/* An exhibit that could take the running one's place. Takes the settings; `changed` is as for
 * world_build. Returns NULL on failure. */
struct world *engine_prepare(struct engine *engine, struct settings *settings,
                             const struct section *changed, struct error *error);

/* Takes that exhibit in place of the running one, and sets it in motion. */
void engine_replace(struct engine *engine, struct world *world, struct saved_motion *saved);
