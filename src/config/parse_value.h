/* From the text of a value to its type. */
#pragma once

#include "config/options.h"

/* Room for a value of any type, to read into before the real one is touched. */
union parsed {
	bool flag;
	int choice;
	unsigned flags;
	enum toggle toggle;
	float numbers[4];
	vec3s color;
	struct optional_color optional_color;
	vec4s rgba;
	struct optional_rgba optional_rgba;
	struct size size;
	struct field_of_view fov;
	struct planes planes;
	struct placement placement; /* starts as the present one, since a key sets only part of it */
	char *string;
	char **list;
	GBytes *points;
};

/* Into zeroes. What it allocates, it does only on success. */
bool parse_value(const struct option_spec *option, const char *text, const struct origin *origin,
                 union parsed *out, struct error *error);
