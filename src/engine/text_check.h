/* Checks a section's text when it is set, so that no frame is the first to meet a fault or to need
 * the list of installed fonts. These functions are safe on any thread. */
#pragma once

#include "config/section.h"

/* Returns a warning about missing glyphs or overflow, which the caller frees, or NULL. The warning
 * is also logged, once. The section's font must be loaded. */
char *text_check(const struct section *section);

/* Returns whether text_check() would block on listing the installed fonts, or reading one. */
bool text_check_would_wait(const struct section *section);

/* Does what text_check() would block on. */
void text_check_prepare_section(const struct section *section);

/* Reads the installed fonts that `text`, which is not yet in a section, may need. `text` may be
 * NULL. */
void text_check_prepare(const char *text);
