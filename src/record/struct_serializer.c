#include "record/struct_serializer.h"

#include <inttypes.h>
#include <string.h>

#include "math/rotation.h"

/* Gives the field at `index` in a struct, a map or a list, and returns what its offset is from.
 * Returns NULL past the last one, and for a value that has no fields. */
static char *child_of(const struct field *field, void *value, int index, struct field *child)
{
	const struct list *list = value;

	if (field->type == FIELD_STRUCT) {
		*child = field->inner[index];
		return child->name ? value : NULL;
	}
	if (field->type != FIELD_MAP && field->type != FIELD_LIST)
		return NULL;

	*child = *field->inner;
	child->offset = index * child->size;
	if (field->type == FIELD_LIST) {
		child->name = "item";
		return index < list->count ? list->items : NULL;
	}
	child->name = index < field->name_count ? field->names[index] : NULL;
	return child->name && child->offset < field->size ? value : NULL;
}

/* Returns the field's default value, or NULL if that is all zero. */
static const void *default_of(const struct field *field)
{
	static const float no_rotation[] = {0, 0, 0, 1}, no_scale[] = {1, 1, 1};
	if (field->type == FIELD_ROTATION)
		return no_rotation;
	return field->type == FIELD_SCALE ? no_scale : NULL;
}

static bool is_left_out(const struct field *field, const char *value)
{
	if (field->type == FIELD_LIST || field->type == FIELD_PACKED)
		return !((const struct list *)value)->count;
	if (default_of(field) && !memcmp(value, default_of(field), field->size))
		return true;

	/* A scale of zero is meant, but a rotation of zero is only a member that is not in use. */
	return field->type != FIELD_SCALE && !*value && !memcmp(value, value + 1, field->size - 1);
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

static void write_floats(GString *text, const float *numbers, size_t size, bool is_padded)
{
	size_t count = size / sizeof(float);
	while (is_padded && count && numbers[count - 1] == 0)
		count--;

	g_string_append_c(text, '[');
	for (size_t i = 0; i < count; i++) {
		write_float(text, numbers[i]);
		g_string_append_c(text, ',');
	}
	close_with(text, ']');
}

static void write_string(GString *text, const char *string)
{
	g_autoptr(json_object) json = json_object_new_string(string);
	g_string_append(text, json_line(json));
}

static void write_mask(GString *text, const struct field *field, uint32_t mask)
{
	g_string_append_c(text, '[');
	for (int bit = 0; bit < field->name_count; bit++)
		if (mask >> bit & 1)
			g_string_append_printf(text, "\"%s\",", field->names[bit]);
	close_with(text, ']');
}

static void write_value(GString *text, const struct field *field, void *value);

static void write_children(GString *text, const struct field *field, void *value)
{
	const bool is_list = field->type == FIELD_LIST;
	struct field child;
	char *record = NULL;

	g_string_append_c(text, is_list ? '[' : '{');
	for (int i = 0; (record = child_of(field, value, i, &child)); i++) {
		if (!is_list) {
			if (is_left_out(&child, record + child.offset))
				continue;
			g_string_append_c(text, '"');
			g_string_append(text, child.name);
			g_string_append(text, "\":");
		}
		write_value(text, &child, record + child.offset);
		g_string_append_c(text, ',');
	}
	close_with(text, is_list ? ']' : '}');
}

/* Writes text, because a JSON object for each number would cost ten times as much. */
static void write_value(GString *text, const struct field *field, void *value)
{
	const struct list *list = value;

	switch (field->type) {
	case FIELD_FLAG:
		g_string_append(text, *(const bool *)value ? "true" : "false");
		break;
	case FIELD_COUNT:
		g_string_append_printf(text, "%" PRIu32, *(const uint32_t *)value);
		break;
	case FIELD_TIME:
	case FIELD_PAST:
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
	case FIELD_TEXT:
		write_string(text, *(char **)value);
		break;
	case FIELD_FLOATS:
	case FIELD_ROTATION:
	case FIELD_SCALE:
	case FIELD_PADDED:
		if (field->size == sizeof(float))
			write_float(text, *(const float *)value);
		else
			write_floats(text, value, field->size, field->type == FIELD_PADDED);
		break;
	case FIELD_STRUCT:
	case FIELD_MAP:
	case FIELD_LIST:
		write_children(text, field, value);
		break;
	case FIELD_PACKED:
		write_floats(text, (const float *)list->items, list->count * field->inner->size, false);
		break;
	}
}

/* The member is a stand-in object that json-c serializes as the text. */
static void write_field(const struct field *field, char *record, json_object *object)
{
	if (is_left_out(field, record + field->offset))
		return;

	g_autoptr(GString) text = g_string_new(NULL);
	write_value(text, field, record + field->offset);
	if (g_str_equal(text->str, "{}"))
		return;

	json_object *member = json_object_new_boolean(true);
	json_object_set_serializer(member, json_object_userdata_to_json_string,
	                           g_string_free(g_steal_pointer(&text), false),
	                           json_object_free_userdata);
	json_put(object, field->name, member);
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

static void allocate(struct list *list, const struct field *element, size_t count)
{
	*list = (struct list){g_malloc0_n(count, element->size), (int)count};
}

/* Reads a value that has no fields inside it. For any other, it checks the JSON's type, and
 * makes room for a list's items. */
static bool read_leaf(const struct codec *codec, const struct field *field, void *value,
                      json_object *json)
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
		valid = read_integer(json, field->most > 0 ? (int64_t)field->most : UINT32_MAX, &number);
		*(uint32_t *)value = (uint32_t)number;
		return valid;
	case FIELD_TIME:
		return read_integer(json, END_OF_TIME, value);
	case FIELD_PAST:
		return read_integer(json, *codec->now, value);
	case FIELD_DOUBLE:
		*(double *)value = json_object_get_double(json);
		return json_is_number(json) &&
		       fabs(*(double *)value) <= (field->most > 0 ? field->most : DBL_MAX);
	case FIELD_ENUM:
		return read_name(field, json, value);
	case FIELD_MASK:
		return read_mask(field, json, value);
	case FIELD_TEXT:
		return json_is_text(json);
	case FIELD_FLOATS:
	case FIELD_SCALE:
		return field->size == sizeof(float) ? read_float(json, field->most, value)
		                                    : read_floats(json, field->most, value, field->size);
	case FIELD_ROTATION:
		return read_floats(json, 0, value, field->size) && fabsf(glm_vec4_norm2(value) - 1) < 1e-2f;
	case FIELD_PADDED:
		return size <= field->size && read_floats(json, 0, value, size);
	case FIELD_PACKED:
		allocate(list, field->inner, size / field->inner->size);
		return read_floats(json, 0, list->items, list->count * field->inner->size);
	case FIELD_STRUCT:
	case FIELD_MAP:
		return json_object_is_type(json, json_type_object);
	case FIELD_LIST:
		if (json_length(json) > (size_t)field->most)
			return false;
		allocate(list, field->inner, json_length(json));
		return json_object_is_type(json, json_type_array);
	}
	g_assert_not_reached();
}

/* Reads `json` into the record's field. If `json` is NULL, the field takes its default. */
static bool read_field(const struct codec *codec, const struct field *field, char *record,
                       json_object *json)
{
	void *value = record + field->offset;
	struct field child;

	if (json && !read_leaf(codec, field, value, json))
		return fail(codec->error, ERROR_BAD_VALUE, "'%s' cannot be %.60s", field->name,
		            json_line(json));
	if (!json && default_of(field))
		memcpy(value, default_of(field), field->size);
	if (field->type == FIELD_TEXT)
		*(char **)value = g_strdup(json_object_get_string(json) ?: "");

	for (int i = 0; (record = child_of(field, value, i, &child)); i++)
		if (!read_field(codec, &child, record,
		                field->type == FIELD_LIST ? json_object_array_get_idx(json, i)
		                                          : json_member(json, child.name)))
			return fail_within(codec->error, "%s", field->name);
	return true;
}

bool fields_transfer(const struct codec *codec, const struct field *table, void *record,
                     json_object *object)
{
	if (!json_object_is_type(object, json_type_object))
		return json_wrong_type(object, "an object", codec->error);

	for (const struct field *field = table; field->name; field++) {
		if (!codec->reading)
			write_field(field, record, object);
		else if (!read_field(codec, field, record, json_member(object, field->name)))
			return false;
	}
	return true;
}
