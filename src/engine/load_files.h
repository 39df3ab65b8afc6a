/* Reads the files that settings and clients name. It touches no running scene, so it can run on
 * another thread. */
#pragma once

#include "config/config_file.h"

/* Returns the settings with every file that they name loaded, or NULL on failure. `replaced` is the
 * config's previous settings for a reload, and otherwise NULL. */
struct settings *load_settings(const struct source *source, const struct settings *replaced,
                               struct error *error);

/* Returns the limits that [assets] sets. */
struct memory_limits load_limits(const struct settings *settings);

/* Loads a file that `settings` name. Returns a reference, or NULL. */
struct resource *load_own_file(const struct settings *settings, enum file_role role,
                               const char *path, const struct memory_limits *limits,
                               struct error *error);

/* Returns the folders in which clients may name files: the config's folder, then its asset folders.
 * The caller frees the array. */
char **load_client_folders(const struct settings *settings);

/* Reads the file at a path that a client named. Fails unless it lies beneath one of `folders`. */
GBytes *load_client_path(const char *path, char *const *folders, struct error *error);
