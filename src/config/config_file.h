/* Reads settings from a config file, its includes and --set options. It is safe on any thread. */
#pragma once

#include "config/settings.h"

#define DEFAULT_SCENE "boxing"
#define STUDIO_SCENE "studio"
#define SHOWN_FIGURE "model"

/* A source says where the settings come from. Its strings are borrowed. */
struct source {
	const char *config; /* A path or a built-in scene. NULL means the system's file, if any. */
	const char *const *overrides; /* A NULL-terminated list of SECTION.KEY=VALUE, or NULL. */
	const char *model;            /* A file to add to the scene as SHOWN_FIGURE, or NULL. */
};

/* Returns the path or the built-in scene that would be read now. */
const char *source_config(const struct source *source);

/* Reads the settings, but does not load the files that they name. Returns NULL on failure. For a
 * reload, `running` is the settings that they replace. It then refuses an empty config file, and an
 * include that has become empty. */
struct settings *source_read(const struct source *source, const struct settings *running,
                             struct error *error);

/* Returns whatever settings can be read, skipping errors. section_check() has not been run. */
struct settings *source_salvage(const struct source *source);
