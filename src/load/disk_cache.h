/* Imported models and pictures, kept on disk for the next start. Anything may happen to the folder:
 * a fault only costs an import. Safe on any thread, and between programs. */
#pragma once

#include "subprocess/resolver.h"

/* Returns the path of the entry for the file at `path`, whose bytes `content` identifies. The entry
 * need not exist. The caller frees the result. */
char *cache_entry_path(const char *content, const char *path);

/* The packed model and its warnings, if all that it refers to is as it was; or NULL. Either way the
 * finder may have been used. The bytes map the entry, as spooled ones do. */
GBytes *cache_fetch(const char *entry_path, struct resolver *resolver, GPtrArray *warnings);

/* Returns the entry's own copy of `packed`, or NULL if it could not be kept. */
GBytes *cache_store(const char *entry_path, struct resolver *resolver, const GPtrArray *warnings,
                    GBytes *packed);
