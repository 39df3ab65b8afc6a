/* Parses one line of an INI config file. */
#pragma once

#include "base/error.h"

/* At most one of `heading` and `key` is set. All the members point into the line. */
struct ini_line {
	const char *heading;
	const char *key, *value;
	const char *cut_off; /* A comment after unquoted free text, perhaps meant as text. */
};

/* Splits the line in place, dropping comments, quotes and surrounding spaces. Free text keeps its
 * no-break spaces, and can have a comment only if it is `from_file`. */
bool ini_parse_line(char *text, bool from_file, struct ini_line *line, struct error *error);
