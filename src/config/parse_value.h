/* Parses the text of an option's value into the option's type. */
#pragma once

#include "config/options.h"

/* This holds a value of any type, so that parsing does not touch the stored value. */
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
	struct placement placement; /* It starts as the current one, since a key sets only a part. */
	char *string;
	char **list;
	GBytes *points;
};

/* Parses into `out`, which the caller has zeroed. Nothing stays allocated after a failure. */
bool parse_value(const struct option_spec *option, const char *text, const struct origin *origin,
                 union parsed *out, struct error *error);
