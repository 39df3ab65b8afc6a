/* Serializes structs to JSON and back, with one table of fields for both directions. Members and
 * enums are stored by name, numbers round-trip exactly, and a default value is left out. */
#pragma once

#include <stddef.h>

#include "base/nanoseconds.h"
#include "protocol/json.h"

enum field_type {
	FIELD_FLAG,
	FIELD_COUNT,  /* An int from 0 to `most`, or a uint32_t if that is not given. */
	FIELD_TIME,   /* A time in nanoseconds, not negative. */
	FIELD_PAST,   /* Such a time that is not after the codec's `now`. */
	FIELD_DOUBLE, /* A double. It is refused beyond ±`most`, if that is given. */
	FIELD_ENUM,   /* An enum, stored as one of the `names`. */
	FIELD_MASK,   /* A uint32_t, stored as the `names` of the bits that are set. */
	FIELD_TEXT,   /* A string, which a record that has been read owns. The default is "". */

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

/* Any record's list or ARRAY is reached through this type, whatever its items are. */
struct __attribute__((may_alias)) list {
	char *items;
	int count;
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

struct codec {
	bool reading;
	const nanoseconds *now; /* It may point into the record, at a field that is read earlier. */
	struct error *error;
};

/* Writes the record into the JSON object, which cannot fail, or reads the object into a zeroed
 * record. Reading validates every value, because the JSON is untrusted. */
bool fields_transfer(const struct codec *codec, const struct field *table, void *record,
                     json_object *object);
