/* Applies changes of settings to a running engine. Each change is atomic, and keeps the poses and
 * the playing clips. */
#pragma once

#include "engine/engine.h"

/* What a request has set in a section. */
struct section_edit {
	int keys;       /* How many of the section's last assignments it made. */
	unsigned parts; /* The parts of the transform that it set, which replace any pose. */
	nanoseconds over;
};

/* Switches to reloaded settings, which it takes ownership of, and keeps clients' sections. */
bool engine_reload(struct engine *engine, struct settings *settings, struct error *error);

/* Adds or replaces a section, whose files must be loaded. */
bool engine_put(struct engine *engine, struct section *section, struct section_edit edit,
                struct error *error);

/* Removes a section and its descendants. A section that always exists returns to its defaults. */
bool engine_remove(struct engine *engine, const struct section *section, struct error *error);

/* Installs `check` to compile users' shaders before they are accepted, and runs it on those that
 * the engine already has. */
bool engine_check_shaders(struct engine *engine, shader_checker *check, void *data,
                          struct error *error);

/* Builds a world that could replace the running one. Takes ownership of the settings; `changed` is
 * as for world_build. Returns NULL on failure. */
struct world *engine_prepare(struct engine *engine, struct settings *settings,
                             const struct section *changed, struct error *error);

/* Replaces the running world with one from engine_prepare, and restores `saved` into it. */
void engine_replace(struct engine *engine, struct world *world, struct saved_motion *saved);
