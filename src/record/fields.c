#include "record/fields.h"

#include <inttypes.h>
#include <string.h>

#include "base/nanoseconds.h"
#include "math/rotation.h"

/* Any record's list is reached through this type, whatever its items are. */
struct __attribute__((may_alias)) list {
	char *items;
	int count;
};

/* Returns the element of a FIELD_MAP at `index`, as a field of the array. */
static struct field map_entry(const struct field *map, int index)
{
	struct field entry = *map->inner;
	entry.name = map->names[index];
	entry.offset = index * entry.size;
	return entry;
}

static int map_length(const struct field *map)
{
	return MIN(map->name_count, (int)(map->size / map->inner->size));
}

/* Returns the field's default value, or NULL if that is all zero. */
static const void *default_of(const struct field *field)
{
	static const float no_rotation[] = {0, 0, 0, 1}, no_scale[] = {1, 1, 1};
	if (field->type == FIELD_ROTATION)
		return no_rotation;
	return field->type == FIELD_SCALE ? no_scale : NULL;
}

static bool is_zero(const char *bytes, size_t size)
{
	return bytes[0] == 0 && !memcmp(bytes, bytes + 1, size - 1);
}

static bool is_left_out(const struct field *field, const char *value)
{
	if (field->type == FIELD_LIST || field->type == FIELD_PACKED)
		return !((const struct list *)value)->count;
	if (default_of(field) && !memcmp(value, default_of(field), field->size))
		return true;

	/* A scale of zero is meant, but a rotation of zero is only a member that is not in use. */
	return field->type != FIELD_SCALE && is_zero(value, field->size);
}

/* Ends an array or an object, in which every item is followed by a comma. */
static void close_with(GString *text, char bracket)
{
	g_string_truncate(text, text->len - (text->str[text->len - 1] == ','));
	g_string_append_c(text, bracket);
}

static void write_float(GString *text, float number)
{
	if (number == 0 || number == 1)
		g_string_append_c(text, number == 0 ? '0' : '1');
	else
		g_string_append_printf(text, "%.9g", isfinite(number) ? number : 0);
}

static void write_floats(GString *text, const void *value, size_t size)
{
	const float *numbers = value;

	g_string_append_c(text, '[');
	for (size_t i = 0; i < size / sizeof(float); i++) {
		write_float(text, numbers[i]);
		g_string_append_c(text, ',');
	}
	close_with(text, ']');
}

static void write_padded(GString *text, const char *value, size_t size)
{
	while (size && is_zero(value + size - sizeof(float), sizeof(float)))
		size -= sizeof(float);
	write_floats(text, value, size);
}

static void write_mask(GString *text, const struct field *field, uint32_t mask)
{
	g_string_append_c(text, '[');
	for (int bit = 0; bit < field->name_count; bit++)
		if (mask >> bit & 1)
			g_string_append_printf(text, "\"%s\",", field->names[bit]);
	close_with(text, ']');
}

static void write_value(GString *text, const struct field *field, const void *value);

static void write_member(GString *text, struct field field, const char *record)
{
	if (is_left_out(&field, record + field.offset))
		return;
	g_string_append_c(text, '"');
	g_string_append(text, field.name);
	g_string_append(text, "\":");
	write_value(text, &field, record + field.offset);
	g_string_append_c(text, ',');
}

static void write_object(GString *text, const struct field *field, const void *value)
{
	g_string_append_c(text, '{');
	for (int i = 0; field->type == FIELD_STRUCT && field->inner[i].name; i++)
		write_member(text, field->inner[i], value);
	for (int i = 0; field->type == FIELD_MAP && i < map_length(field); i++)
		write_member(text, map_entry(field, i), value);
	close_with(text, '}');
}

static void write_list(GString *text, const struct field *element, const struct list *list)
{
	g_string_append_c(text, '[');
	for (int i = 0; i < list->count; i++) {
		write_value(text, element, list->items + i * element->size);
		g_string_append_c(text, ',');
	}
	close_with(text, ']');
}

/* Writes text, because a JSON object for each number would cost ten times as much. */
static void write_value(GString *text, const struct field *field, const void *value)
{
	const struct list *list = value;

	switch (field->type) {
	case FIELD_FLAG:
		g_string_append(text, *(const bool *)value ? "true" : "false");
		break;
	case FIELD_COUNT:
	case FIELD_HASH:
		g_string_append_printf(text, "%" PRIu32, *(const uint32_t *)value);
		break;
	case FIELD_TIME:
		g_string_append_printf(text, "%" PRId64, *(const nanoseconds *)value);
		break;
	case FIELD_DOUBLE:
		g_string_append_printf(text, "%.17g", *(const double *)value);
		break;
	case FIELD_ENUM:
		g_string_append_printf(text, "\"%s\"", field->names[*(const int *)value]);
		break;
	case FIELD_MASK:
		write_mask(text, field, *(const uint32_t *)value);
		break;
	case FIELD_FLOATS:
	case FIELD_ROTATION:
	case FIELD_SCALE:
		if (field->size == sizeof(float))
			write_float(text, *(const float *)value);
		else
			write_floats(text, value, field->size);
		break;
	case FIELD_PADDED:
		write_padded(text, value, field->size);
		break;
	case FIELD_STRUCT:
	case FIELD_MAP:
		write_object(text, field, value);
		break;
	case FIELD_LIST:
		write_list(text, field->inner, list);
		break;
	case FIELD_PACKED:
		write_floats(text, list->items, list->count * field->inner->size);
		break;
	}
}

/* Returns a stand-in object that is serialized as `text`, which it takes. */
static json_object *verbatim(GString *text)
{
	json_object *json = json_object_new_boolean(true);
	json_object_set_serializer(json, json_object_userdata_to_json_string,
	                           g_string_free(text, false), json_object_free_userdata);
	return json;
}

void fields_write(const struct field *table, const void *record, json_object *object)
{
	for (const struct field *field = table; field->name; field++) {
		const char *value = (const char *)record + field->offset;
		if (is_left_out(field, value))
			continue;

		GString *text = g_string_new(NULL);
		write_value(text, field, value);
		if (g_str_equal(text->str, "{}"))
			g_string_free(text, true);
		else
			json_put(object, field->name, verbatim(text));
	}
}

static bool read_integer(json_object *json, int64_t most, int64_t *number)
{
	*number = json_object_get_int64(json);
	return json_object_is_type(json, json_type_int) && *number >= 0 && *number <= most;
}

/* Clamps and does not refuse, because the daemon may itself write such values for a far figure. */
static bool read_float(json_object *json, double most, float *number)
{
	const double wide = json_object_get_double(json);
	if (!json_is_number(json) || !(fabs(wide) <= FLT_MAX))
		return false;
	*number = (float)(most > 0 ? CLAMP(wide, -most, most) : wide);
	return true;
}

static bool read_floats(json_object *json, double most, void *value, size_t size)
{
	bool valid =
		json_object_is_type(json, json_type_array) && json_length(json) == size / sizeof(float);
	for (size_t i = 0; valid && i < size / sizeof(float); i++)
		valid = read_float(json_object_array_get_idx(json, i), most, (float *)value + i);
	return valid;
}

static bool read_name(const struct field *field, json_object *json, int *index)
{
	for (int i = 0; json_is_text(json) && i < field->name_count; i++) {
		if (g_str_equal(json_object_get_string(json), field->names[i])) {
			*index = i;
			return true;
		}
	}
	return false;
}

static bool read_mask(const struct field *field, json_object *json, uint32_t *mask)
{
	for (size_t i = 0; i < json_length(json); i++) {
		int bit = 0;
		if (!read_name(field, json_object_array_get_idx(json, i), &bit))
			return false;
		*mask |= 1U << bit;
	}
	return json_object_is_type(json, json_type_array);
}

static bool is_unit(const versors *rotation)
{
	return fabsf(glms_quat_dot(*rotation, *rotation) - 1) < 1e-2f;
}

static void allocate(struct list *list, const struct field *element, size_t count)
{
	*list = (struct list){g_malloc0_n(count, element->size), (int)count};
}

/* Reads a value that has no fields inside it. For any other, it only checks the JSON's type. */
static bool read_leaf(const struct field *field, void *value, json_object *json)
{
	const size_t size = json_length(json) * sizeof(float);
	struct list *list = value;
	int64_t number = 0;
	bool valid = false;

	switch (field->type) {
	case FIELD_FLAG:
		*(bool *)value = json_object_get_boolean(json);
		return json_object_is_type(json, json_type_boolean);
	case FIELD_COUNT:
	case FIELD_HASH:
		valid = read_integer(json, field->most > 0 ? (int64_t)field->most : UINT32_MAX, &number);
		*(uint32_t *)value = (uint32_t)number;
		return valid;
	case FIELD_TIME:
		return read_integer(json, END_OF_TIME, value);
	case FIELD_DOUBLE:
		*(double *)value = json_object_get_double(json);
		return json_is_number(json) &&
		       fabs(*(double *)value) <= (field->most > 0 ? field->most : DBL_MAX);
	case FIELD_ENUM:
		return read_name(field, json, value);
	case FIELD_MASK:
		return read_mask(field, json, value);
	case FIELD_FLOATS:
	case FIELD_SCALE:
		return field->size == sizeof(float) ? read_float(json, field->most, value)
		                                    : read_floats(json, field->most, value, field->size);
	case FIELD_ROTATION:
		return read_floats(json, 0, value, field->size) && is_unit(value);
	case FIELD_PADDED:
		return size <= field->size && read_floats(json, 0, value, size);
	case FIELD_PACKED:
		allocate(list, field->inner, size / field->inner->size);
		return read_floats(json, 0, list->items, list->count * field->inner->size);
	case FIELD_STRUCT:
	case FIELD_MAP:
		return json_object_is_type(json, json_type_object);
	case FIELD_LIST:
		return json_object_is_type(json, json_type_array) &&
		       json_length(json) <= (size_t)field->most;
	}
	g_assert_not_reached();
}

/* Reads `json` into the record's field. If `json` is NULL, the field takes its default. */
static bool read_field(struct field field, char *record, json_object *json, struct error *error)
{
	char *value = record + field.offset;
	bool valid = true;

	if (json && !read_leaf(&field, value, json))
		return fail(error, ERROR_BAD_VALUE, "'%s' cannot be %.60s", field.name, json_line(json));
	if (!json && default_of(&field))
		memcpy(value, default_of(&field), field.size);

	for (int i = 0; valid && field.type == FIELD_STRUCT && field.inner[i].name; i++)
		valid = read_field(field.inner[i], value, json_member(json, field.inner[i].name), error);
	for (int i = 0; valid && field.type == FIELD_MAP && i < map_length(&field); i++)
		valid = read_field(map_entry(&field, i), value, json_member(json, field.names[i]), error);
	if (field.type == FIELD_LIST) {
		struct list *list = (struct list *)value;
		struct field item = *field.inner;

		item.name = "item";
		allocate(list, &item, json_length(json));
		for (int i = 0; valid && i < list->count; i++)
			valid = read_field(item, list->items + i * item.size,
			                   json_object_array_get_idx(json, i), error);
	}
	return valid || fail_within(error, "%s", field.name);
}

bool fields_read(const struct field *table, void *record, json_object *object, struct error *error)
{
	if (!json_object_is_type(object, json_type_object))
		return json_wrong_type(object, "an object", error);

	for (const struct field *field = table; field->name; field++)
		if (!read_field(*field, record, json_member(object, field->name), error))
			return false;
	return true;
}
