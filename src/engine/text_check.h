/* Looks over a section's text when it is set, so that no frame is the first to meet a fault or to
 * need the list of installed fonts. Safe on any thread. */
#pragma once

#include "config/section.h"

/* Returns a warning about missing glyphs or overflow, which the caller frees, or NULL. The log gets
 * it too, once. The section's font must be loaded. */
char *text_check(const struct section *section);

/* Whether text_check() would have to wait for catalog_load(). */
bool text_check_would_wait(const struct section *section);

/* Loads the catalog if a text that is yet to be in a section may need it. `text` may be NULL. */
void text_check_prepare(const char *text);
