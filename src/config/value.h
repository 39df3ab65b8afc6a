/* One option's value within a struct values: read from text, copied, compared and freed. */
#pragma once

#include "config/options.h"

/* Relative paths are joined to `folder`, unless that is NULL. NULL text restores the default. A
 * failure changes nothing. */
bool value_parse(const struct option_spec *option, const char *text, const char *folder,
                 struct values *values, struct error *error);

/* Gives a bitwise copy of the values its own strings. */
void value_unshare(const struct option_spec *option, struct values *values);

void value_free(const struct option_spec *option, struct values *values);
bool value_equal(const struct option_spec *option, const struct values *a, const struct values *b);
