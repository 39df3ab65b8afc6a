/* All the reading of files. It touches no running scene, so it can run on another thread. */
#pragma once

#include "config/source.h"

/* The settings, with every file that they name loaded. Returns NULL on failure. */
struct settings *load_settings(const struct source *source, struct error *error);

/* Where clients may name files: the config's folder, then its asset folders. The caller frees it.
 */
char **load_client_folders(const struct settings *settings);

/* The bytes at a path that a client named, if that leads beneath one of `folders`. */
GBytes *load_client_path(const char *path, char *const *folders, struct error *error);

/* From a client's bytes, which it keeps, together with whatever a model among them refers to
 * beneath `folders`. */
struct resource *load_upload(enum file_kind kind, GBytes *bytes, const char *name,
                             char *const *folders, struct error *error);
