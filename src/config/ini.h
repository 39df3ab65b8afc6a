/* The syntax of one line of a config file. */
#pragma once

#include "base/error.h"

/* At most one of `heading` and `key` is set. All point into the line. */
struct ini_line {
	const char *heading;
	const char *key, *value;
	const char *cut_off; /* a comment after unquoted free text, which may have been meant as text */
};

/* Cuts the line up in place, dropping comments, quotes and the space around things. Free text keeps
 * its no-break spaces, and has no comments unless it is `from_file`. */
bool ini_parse_line(char *text, bool from_file, struct ini_line *line, struct error *error);
