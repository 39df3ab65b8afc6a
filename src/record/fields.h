/* Serializes structs to JSON and back, with one table of fields for both directions. Members and
 * enums are stored by name, numbers round-trip exactly, and a default value is left out. */
#pragma once

#include <stddef.h>

#include "protocol/json.h"

enum field_type {
	FIELD_FLAG,
	FIELD_COUNT,  /* An int from 0 to `most`. */
	FIELD_HASH,   /* A uint32_t. */
	FIELD_TIME,   /* A time in nanoseconds, not negative. */
	FIELD_DOUBLE, /* A double. It is refused beyond ±`most`, if that is given. */
	FIELD_ENUM,   /* An enum, stored as one of the `names`. */
	FIELD_MASK,   /* A uint32_t, stored as the `names` of the bits that are set. */

	FIELD_FLOATS,   /* A float, a vector or a matrix, clamped to ±`most` if that is given. */
	FIELD_ROTATION, /* A unit quaternion. The default is no rotation. */
	FIELD_SCALE,    /* A vector whose default is 1 on each axis. */
	FIELD_PADDED,   /* A buffer of floats, stored without the zeros at its end. */

	FIELD_STRUCT, /* `inner` is the table of its members. */
	FIELD_MAP,    /* A C array, stored as an object with the `names`. `inner` is its element. */

	/* These are a pointer and an int count. A record that has been read owns the items. */
	FIELD_LIST,   /* `inner` is its element, and there are at most `most`. */
	FIELD_PACKED, /* Floats or vectors like `inner`, stored as one flat array. */
};

/* A table ends with a NULL name. An element has no name and no offset. */
struct field {
	const char *name;
	enum field_type type;
	size_t offset, size;
	double most;
	const struct field *inner;
	const char *const *names;
	int name_count;
};

#define MEMBER(type, member) offsetof(type, member), sizeof(((type *)NULL)->member)
#define NAMES(array) .names = (array), .name_count = G_N_ELEMENTS(array)
#define ELEMENT(field_type, type, ...) \
	.inner = (&(const struct field){NULL, field_type, 0, sizeof(type), __VA_ARGS__})

void fields_write(const struct field *table, const void *record, json_object *object);

/* Reads into a zeroed record. It validates every value, because the JSON is untrusted. */
bool fields_read(const struct field *table, void *record, json_object *object, struct error *error);
