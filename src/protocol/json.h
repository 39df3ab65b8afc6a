/* json-c, in the protocol's terms. A null member counts as a missing one. */
#pragma once

#include <json.h>

#include "base/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

/* In the form that GLib's containers take. */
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

/* 0 for anything but an array. */
static inline size_t json_length(const json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

/* A string with no NUL in it, which would cut it short unnoticed. */
bool json_is_text(json_object *value);

/* Returns false, with "needs WANTED, not ...". */
bool json_wrong_type(json_object *value, const char *wanted, struct error *error);

/* Refuses NaN, infinity and all else past LIMIT_MAGNITUDE. */
bool json_to_number(json_object *value, double *number, struct error *error);

/* Reads one number or an array. Returns the count, which may exceed `capacity`, or -1. */
int json_to_numbers(json_object *value, double *numbers, int capacity, struct error *error);

/* These add a member. The object takes `value`; a NULL string or a non-finite number is null. */
void json_put(json_object *object, const char *key, json_object *value);
void json_put_string(json_object *object, const char *key, const char *text);
void json_put_integer(json_object *object, const char *key, int64_t number);
void json_put_number(json_object *object, const char *key, double number);
void json_put_floats(json_object *object, const char *key, const float *numbers, int count);

/* These return the new member or element, which stays its container's. */
json_object *json_put_object(json_object *object, const char *key);
json_object *json_put_array(json_object *object, const char *key);
json_object *json_append_object(json_object *array);

/* One line, without its newline. The text belongs to the object. */
const char *json_line(json_object *object);
