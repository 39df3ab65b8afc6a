/* An LRU disk cache of imported models and pictures. Damage to its folder only costs another
 * import. It is safe to use from any thread, and from several programs at once. */
#pragma once

#include "subprocess/file_resolver.h"

/* Returns the path of the entry for the file at `path`, whose bytes `content` identifies. The entry
 * need not exist. The caller frees the result. */
char *cache_entry_path(const char *content, const char *path);

/* Returns the serialized model and appends its warnings, if every file that it refers to is
 * unchanged; otherwise returns NULL. Either way the resolver may have been used. The bytes are
 * mapped from the entry's file, as spooled bytes are. */
GBytes *cache_fetch(const char *entry_path, struct resolver *resolver, GPtrArray *warnings);

/* Returns the entry's own copy of `packed`, or NULL if the entry could not be stored. */
GBytes *cache_store(const char *entry_path, struct resolver *resolver, const GPtrArray *warnings,
                    GBytes *packed);
