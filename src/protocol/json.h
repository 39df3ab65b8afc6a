/* Wraps json-c to read and write the protocol's messages. A null member counts as a missing one. */
#pragma once

#include <json.h>

#include "base/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

/* Drops a reference, with the signature that GLib's containers need. */
static inline void json_release(void *json)
{
	json_object_put(json);
}

static inline json_object *json_member(const json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

static inline const char *json_string(const json_object *object, const char *key)
{
	return json_object_get_string(json_member(object, key));
}

static inline bool json_flag(const json_object *object, const char *key)
{
	return json_object_get_boolean(json_member(object, key));
}

static inline double json_number_or(const json_object *object, const char *key, double fallback)
{
	const json_object *member = json_member(object, key);
	return member ? json_object_get_double(member) : fallback;
}

static inline bool json_is_number(const json_object *value)
{
	return json_object_is_type(value, json_type_double) ||
	       json_object_is_type(value, json_type_int);
}

/* Returns an array's length, or 0 for any other value. */
static inline size_t json_length(const json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

/* Returns whether the value is a string with no embedded NUL, which would silently truncate it. */
bool json_is_text(json_object *value);

/* Sets the error "needs WANTED, not ...", and returns false. */
bool json_wrong_type(json_object *value, const char *wanted, struct error *error);

/* Reads a number. It refuses NaN, infinity and any magnitude past LIMIT_MAGNITUDE. */
bool json_to_number(json_object *value, double *number, struct error *error);

/* Reads one number or an array. Returns the count, which may exceed `capacity`, or -1. */
int json_to_numbers(json_object *value, double *numbers, int capacity, struct error *error);

/* These add a member. The object takes `value`, which json_put returns. A NULL string or a
 * non-finite number is null. */
json_object *json_put(json_object *object, const char *key, json_object *value);
void json_put_string(json_object *object, const char *key, const char *text);
void json_put_integer(json_object *object, const char *key, int64_t number);
void json_put_number(json_object *object, const char *key, double number);
void json_put_floats(json_object *object, const char *key, const float *numbers, int count);

/* These return the new member or element, which its container owns. */
json_object *json_put_object(json_object *object, const char *key);
json_object *json_put_array(json_object *object, const char *key);
json_object *json_append_object(json_object *array);

/* Returns the object as one line of JSON, without a newline. The object owns the text. */
const char *json_line(json_object *object);
