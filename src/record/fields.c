#include "record/fields.h"

#include <string.h>

#include "base/limit.h"
#include "motion/saved_state.h"

enum { TRANSFORM_FLOATS = 13 };
G_STATIC_ASSERT(sizeof(struct transform) == TRANSFORM_FLOATS * sizeof(float));
G_STATIC_ASSERT(offsetof(struct transform, rotation) == 0);

static bool is_zero(const unsigned char *bytes, size_t size)
{
	return bytes[0] == 0 && !memcmp(bytes, bytes + 1, size - 1);
}

/* Writes the array as one string, because a JSON object per number would cost ten times as much. */
static json_object *write_floats(const void *value, size_t count)
{
	GString *text = g_string_new("[");
	for (size_t i = 0; i < count; i++) {
		float number = 0;
		memcpy(&number, (const char *)value + i * sizeof(number), sizeof(number));
		if (number == 0 || number == 1)
			g_string_append(text, number == 0 ? "0," : "1,");
		else
			g_string_append_printf(text, "%.9g,", isfinite(number) ? number : 0);
	}
	text->str[text->len - 1] = ']';

	json_object *array = json_object_new_array_ext(1);
	json_object_set_serializer(array, json_object_userdata_to_json_string, text->str,
	                           json_object_free_userdata);
	g_string_free(text, false);
	return array;
}

static json_object *write_field(const struct field *field, const void *value)
{
	const struct transforms *transforms = value;
	const struct points *points = value;

	switch (field->type) {
	case FIELD_FLAG:
		return json_object_new_boolean(*(const bool *)value);
	case FIELD_COUNT:
		return json_object_new_int(*(const int *)value);
	case FIELD_HASH:
		return json_object_new_int64(*(const uint32_t *)value);
	case FIELD_TIME:
		return json_object_new_int64(*(const nanoseconds *)value);
	case FIELD_DOUBLE:
		return json_object_new_double(*(const double *)value);
	case FIELD_FLOATS:
	case FIELD_ROTATION:
	case FIELD_TRANSFORM:
		return write_floats(value, field->size / sizeof(float));
	case FIELD_POINTS:
		return points->count ? write_floats(points->items, (size_t)3 * points->count) : NULL;
	case FIELD_TRANSFORMS:
		return transforms->count
		           ? write_floats(transforms->items, (size_t)TRANSFORM_FLOATS * transforms->count)
		           : NULL;
	}
	g_assert_not_reached();
}

void fields_write(const struct field *table, const void *record, json_object *object)
{
	for (const struct field *field = table; field->name; field++) {
		const unsigned char *value = (const unsigned char *)record + field->offset;
		json_object *written = is_zero(value, field->size) ? NULL : write_field(field, value);
		if (written)
			json_put(object, field->name, written);
	}
}

static bool read_integer(json_object *json, int64_t most, int64_t *number)
{
	*number = json_object_get_int64(json);
	return json_object_is_type(json, json_type_int) && *number >= 0 && *number <= most;
}

static bool read_floats(json_object *json, void *value, size_t count)
{
	if (json_length(json) != count)
		return false;

	for (size_t i = 0; i < count; i++) {
		const json_object *element = json_object_array_get_idx(json, i);
		const double wide = json_object_get_double(element);
		if (!json_is_number(element) || !(fabs(wide) <= FLT_MAX))
			return false;
		memcpy((char *)value + i * sizeof(float), &(float){(float)wide}, sizeof(float));
	}
	return true;
}

/* Clamps and does not refuse, because the daemon may itself write such values for a far figure. */
static void clamp_floats(float *numbers, size_t count, float most)
{
	for (size_t i = 0; most > 0 && i < count; i++)
		numbers[i] = glm_clamp(numbers[i], -most, most);
}

static bool is_unit(const versors *rotation)
{
	return fabsf(glms_quat_dot(*rotation, *rotation) - 1) < 1e-2f;
}

static bool read_transforms(json_object *json, struct transforms *transforms)
{
	transforms->count = (int)MIN(json_length(json) / TRANSFORM_FLOATS, LIMIT_JOINTS);
	transforms->items = g_new0(struct transform, transforms->count);

	bool valid = read_floats(json, transforms->items, (size_t)TRANSFORM_FLOATS * transforms->count);
	for (int i = 0; i < transforms->count; i++)
		valid &= is_unit(&transforms->items[i].rotation);
	return valid;
}

static bool read_points(json_object *json, struct points *points)
{
	points->count = (int)(json_length(json) / 3);
	points->items = g_new0(vec3s, points->count);
	return read_floats(json, points->items, (size_t)3 * points->count);
}

static bool read_field(const struct field *field, void *value, json_object *json)
{
	int64_t number = 0;
	bool valid = false;

	switch (field->type) {
	case FIELD_FLAG:
		*(bool *)value = json_object_get_boolean(json);
		return json_object_is_type(json, json_type_boolean);
	case FIELD_COUNT:
		valid = read_integer(json, (int64_t)field->most, &number);
		*(int *)value = (int)number;
		return valid;
	case FIELD_HASH:
		valid = read_integer(json, UINT32_MAX, &number);
		*(uint32_t *)value = (uint32_t)number;
		return valid;
	case FIELD_TIME:
		return read_integer(json, END_OF_TIME, value);
	case FIELD_DOUBLE:
		*(double *)value = json_object_get_double(json);
		return json_is_number(json) &&
		       fabs(*(double *)value) <= (field->most > 0 ? field->most : DBL_MAX);
	case FIELD_FLOATS:
		valid = read_floats(json, value, field->size / sizeof(float));
		clamp_floats(value, field->size / sizeof(float), (float)field->most);
		return valid;
	case FIELD_ROTATION:
	case FIELD_TRANSFORM:
		return read_floats(json, value, field->size / sizeof(float)) && is_unit(value);
	case FIELD_POINTS:
		return read_points(json, value);
	case FIELD_TRANSFORMS:
		return read_transforms(json, value);
	}
	g_assert_not_reached();
}

bool fields_read(const struct field *table, void *record, json_object *object, struct error *error)
{
	if (!json_object_is_type(object, json_type_object))
		return json_wrong_type(object, "an object", error);

	for (const struct field *field = table; field->name; field++) {
		json_object *json = json_member(object, field->name);
		void *value = (char *)record + field->offset;

		if (json && !read_field(field, value, json))
			return fail(error, ERROR_BAD_VALUE, "'%s' cannot be %.60s", field->name,
			            json_line(json));
		if (!json && field->type == FIELD_ROTATION)
			*(versors *)value = NO_ROTATION;
		if (!json && field->type == FIELD_TRANSFORM)
			*(struct transform *)value = TRANSFORM_IDENTITY;
	}
	return true;
}
