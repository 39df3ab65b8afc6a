#include "protocol/json.h"

#include <math.h>
#include <string.h>

#include "base/limit.h"

bool json_is_text(json_object *value)
{
	return json_object_is_type(value, json_type_string) &&
	       strlen(json_object_get_string(value)) == (size_t)json_object_get_string_len(value);
}

bool json_wrong_type(json_object *value, const char *wanted, struct error *error)
{
	return fail(error, ERROR_BAD_VALUE, "needs %s, not %.60s", wanted, json_line(value));
}

bool json_to_number(json_object *value, double *number, struct error *error)
{
	if (!json_is_number(value))
		return json_wrong_type(value, "a number", error);

	*number = json_object_get_double(value);
	return fabs(*number) <= LIMIT_MAGNITUDE ||
	       json_wrong_type(value, "a finite number within " G_STRINGIFY(LIMIT_MAGNITUDE), error);
}

int json_to_numbers(json_object *value, double *numbers, int capacity, struct error *error)
{
	if (!json_object_is_type(value, json_type_array))
		return json_to_number(value, numbers, error) ? 1 : -1;

	const int count = (int)json_object_array_length(value);
	for (int i = 0; i < MIN(count, capacity); i++)
		if (!json_to_number(json_object_array_get_idx(value, i), &numbers[i], error))
			return -1;
	return count;
}

/* Prints only the significant digits, so that 0.1 does not read 0.10000000149. */
static json_object *new_number(double number, const char *format)
{
	char text[G_ASCII_DTOSTR_BUF_SIZE];
	if (!isfinite(number))
		return NULL;
	return json_object_new_double_s(number,
	                                g_ascii_formatd(text, sizeof(text), format, number + 0.0));
}

json_object *json_put(json_object *object, const char *key, json_object *value)
{
	json_object_object_add(object, key, value);
	return value;
}

void json_put_string(json_object *object, const char *key, const char *text)
{
	json_put(object, key, text ? json_object_new_string(text) : NULL);
}

void json_put_integer(json_object *object, const char *key, int64_t number)
{
	json_put(object, key, json_object_new_int64(number));
}

void json_put_number(json_object *object, const char *key, double number)
{
	json_put(object, key, new_number(number, "%.15g"));
}

void json_put_floats(json_object *object, const char *key, const float *numbers, int count)
{
	json_object *array = json_put(object, key, json_object_new_array_ext(count));
	for (int i = 0; i < count; i++)
		json_object_array_add(array, new_number(numbers[i], "%.7g"));
}

json_object *json_put_object(json_object *object, const char *key)
{
	return json_put(object, key, json_object_new_object());
}

json_object *json_put_array(json_object *object, const char *key)
{
	return json_put(object, key, json_object_new_array());
}

json_object *json_append_object(json_object *array)
{
	json_object *element = json_object_new_object();
	json_object_array_add(array, element);
	return element;
}

const char *json_line(json_object *object)
{
	return json_object_to_json_string_ext(object,
	                                      JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);
}
