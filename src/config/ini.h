/* The syntax of one line of a config file. */
#pragma once

#include "base/error.h"

/* At most one of `heading` and `key` is set. All point into the line. */
struct ini_line {
	const char *heading;
	const char *key, *value;
};

/* Cuts the line up in place, dropping comments, quotes and the space around things. */
bool ini_parse_line(char *text, struct ini_line *line, struct error *error);
