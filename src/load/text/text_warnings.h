/* Tells people about text that cannot be shown as it was written. The log gets each fault once,
 * however often the text is set. Safe on any thread. */
#pragma once

#include "load/text/typesetter.h"

/* Returns a warning that begins with `owner`, for the caller to free, or NULL if all is well. The
 * default font must be there. This lists and reads installed fonts if it must. */
char *text_warn_of_faults(const char *owner, const struct text_request *request);

/* Logs the missing characters that no report has named, such as those of a node's name. */
void report_unnoticed(const struct font_runs *runs);
