/* Imported models, kept on disk for the next start. Anything may happen to the folder: a fault
 * only costs an import. Safe on any thread, and between programs. */
#pragma once

#include "intake/finder.h"

/* The entry for the finder's model, which need not exist. The caller frees it. */
char *cache_entry_path(const struct finder *finder, const char *model_path);

/* The packed model and its warnings, if all that it refers to is as it was; or NULL. Either way the
 * finder may have been used. */
GBytes *cache_fetch(const char *entry_path, struct finder *finder, GPtrArray *warnings);

void cache_store(const char *entry_path, const struct finder *finder, const GPtrArray *warnings,
                 GBytes *packed);
