/* Reads settings from a config file, what it includes, and --set. Safe on any thread. */
#pragma once

#include "config/settings.h"

#define DEFAULT_SCENE "boxing"
#define STUDIO_SCENE "studio"
#define SHOWN_FIGURE "model"

/* The strings are borrowed. */
struct source {
	const char *config; /* a path or a built-in scene; NULL for the system's file, if it exists */
	const char *const *overrides; /* each SECTION.KEY=VALUE; NULL, or ending with NULL */
	const char *model;            /* a file to add to the scene as SHOWN_FIGURE, or NULL */
};

/* The path or scene that would be read now. */
const char *source_config(const struct source *source);

/* The files that sections name are not loaded. Returns NULL on failure. */
struct settings *source_read(const struct source *source, struct error *error);

/* Does the same for a reload of the `running` settings, unless they are NULL. It refuses an empty
 * config file, and an include that has become empty. */
struct settings *source_reread(const struct source *source, const struct settings *running,
                               struct error *error);

/* Whatever can be read, past any errors. The sections have not been checked as wholes. */
struct settings *source_salvage(const struct source *source);
