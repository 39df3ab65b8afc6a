/* One option's value within a struct values: read from text, copied, compared and freed. */
#pragma once

#include "config/options.h"

/* `key` is as it was written, which for a uniform is its name. NULL text restores the default. A
 * failure changes nothing. */
bool value_parse(const struct option_spec *option, const char *key, const char *text,
                 const struct origin *origin, struct values *values, struct error *error);

/* Gives a bitwise copy of the values its own share of what this one points to. */
void value_unshare(const struct option_spec *option, struct values *values);

void value_free(const struct option_spec *option, struct values *values);
bool value_equal(const struct option_spec *option, const struct values *a, const struct values *b);

/* The numbers that an ease of this key passes through, and how many; 0 if it can only jump. */
int value_numbers(const struct option_spec *option, const char *key, struct values *values,
                  float **numbers);
