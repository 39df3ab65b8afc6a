/* Structs to JSON and back, by one table for both ways. Numbers come back to the last bit, and a
 * member that is all zero is left out. */
#pragma once

#include <stddef.h>

#include "protocol/json.h"

enum field_type {
	FIELD_FLAG,
	FIELD_COUNT,  /* an int or an enum, from 0 to `most` */
	FIELD_HASH,   /* uint32_t */
	FIELD_TIME,   /* nanoseconds, from 0 */
	FIELD_DOUBLE, /* within `most` of 0, if that is given */
	FIELD_FLOATS, /* brought within `most` of 0, if that is given */
	FIELD_ROTATION,
	FIELD_TRANSFORM,
	FIELD_TRANSFORMS, /* struct transforms, which the struct then owns */
	FIELD_POINTS,     /* struct points, likewise */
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

/* Into a zeroed record. It checks every value, because the JSON may come from anywhere. */
bool fields_read(const struct field *table, void *record, json_object *object, struct error *error);
