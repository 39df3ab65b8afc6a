/* Parses, copies, compares and frees one option's value within a struct values. */
#pragma once

#include "config/options.h"

/* `key` is the key as it was written, which for a uniform is its name. NULL text restores the
 * default. A failure changes nothing. */
bool value_parse(const struct option_spec *option, const char *key, const char *text,
                 const struct origin *origin, struct values *values, struct error *error);

/* After a shallow copy of `values`, duplicates or references what the option's member points to. */
void value_unshare(const struct option_spec *option, struct values *values);

void value_free(const struct option_spec *option, struct values *values);
bool value_equal(const struct option_spec *option, const struct values *a, const struct values *b);

/* Finds the floats that a tween of this key interpolates. Returns their count, or 0 if it has
 * none. */
int value_numbers(const struct option_spec *option, const char *key, struct values *values,
                  float **numbers);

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
	struct named_file file;
	char **list;
	GBytes *points;
};

/* Parses into `out`, which the caller has zeroed. Nothing stays allocated after a failure. */
bool parse_value(const struct option_spec *option, const char *text, const struct origin *origin,
                 union parsed *out, struct error *error);
