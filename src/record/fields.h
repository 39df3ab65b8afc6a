/* Serializes structs to JSON and back, with one table of fields for both directions. Numbers
 * round-trip exactly, and a member that is all zero is left out. */
#pragma once

#include <stddef.h>

#include "protocol/json.h"

enum field_type {
	FIELD_FLAG,
	FIELD_COUNT,  /* An int or an enum, from 0 to `most`. */
	FIELD_HASH,   /* A uint32_t. */
	FIELD_TIME,   /* A time in nanoseconds, not negative. */
	FIELD_DOUBLE, /* A double. It is refused beyond ±`most`, if that is given. */
	FIELD_FLOATS, /* Floats. They are clamped to ±`most`, if that is given. */
	FIELD_ROTATION,
	FIELD_TRANSFORM,
	FIELD_TRANSFORMS, /* A struct transforms, whose items the record then owns. */
	FIELD_POINTS,     /* A struct points, whose items the record then owns. */
};

/* A table ends with a NULL name. */
struct field {
	const char *name;
	enum field_type type;
	size_t offset, size;
	double most;
};

#define MEMBER(type, member) offsetof(type, member), sizeof(((type *)NULL)->member)

void fields_write(const struct field *table, const void *record, json_object *object);

/* Reads into a zeroed record. It validates every value, because the JSON is untrusted. */
bool fields_read(const struct field *table, void *record, json_object *object, struct error *error);
