/* Reads the files that settings and clients name. It touches no running scene, so it can run on
 * another thread. */
#pragma once

#include "config/config_file.h"

/* Returns the settings, with every file that they name loaded; or NULL. For a reload, `replaced`
 * are the config's settings so far, and otherwise it is NULL. */
struct settings *load_settings(const struct source *source, const struct settings *replaced,
                               struct error *error);

/* Returns the limits that [assets] sets. */
struct memory_limits load_limits(const struct settings *settings);

/* Loads a file that `settings` name. Returns a reference, or NULL. */
struct resource *load_own_file(const struct settings *settings, enum file_kind kind,
                               const char *path, const struct memory_limits *limits,
                               struct error *error);

/* Where clients may name files: the config's folder, then its asset folders. The caller frees it.
 */
char **load_client_folders(const struct settings *settings);

/* The bytes at a path that a client named, if that leads beneath one of `folders`. */
GBytes *load_client_path(const char *path, char *const *folders, struct error *error);
