#include "config/value.h"

#include <string.h>

#include "base/text.h"
#include "math/color.h"

static void *field(const struct option_spec *option, const struct values *values)
{
	return (char *)values + option->offset;
}

static bool is_string(const struct option_spec *option)
{
	return option->type == OPTION_NAME || option->type == OPTION_PATH;
}

static bool is_list(const struct option_spec *option)
{
	return option->type == OPTION_NAMES || option->type == OPTION_PATHS;
}

void value_unshare(const struct option_spec *option, struct values *values)
{
	void *value = field(option, values);
	if (is_string(option))
		*(char **)value = g_strdup(*(char **)value);
	if (is_list(option))
		*(char ***)value = g_strdupv(*(char ***)value);
}

void value_free(const struct option_spec *option, struct values *values)
{
	if (is_string(option))
		g_clear_pointer((char **)field(option, values), g_free);
	if (is_list(option))
		g_clear_pointer((char ***)field(option, values), g_strfreev);
}

bool value_equal(const struct option_spec *option, const struct values *a, const struct values *b)
{
	const void *first = field(option, a), *second = field(option, b);
	if (is_string(option))
		return !g_strcmp0(*(char *const *)first, *(char *const *)second);
	if (!memcmp(first, second, option->size))
		return true;
	if (!is_list(option))
		return false;

	const char *const *one = *(const char *const *const *)first;
	const char *const *other = *(const char *const *const *)second;
	return one && other && g_strv_equal(one, other);
}

static bool parse_toggle(const char *text, bool may_be_auto, enum toggle *toggle,
                         struct error *error)
{
	static const char *const words[] = {"false", "true", "off", "on", "no", "yes", "0", "1"};

	*toggle = TOGGLE_AUTO;
	for (int i = 0; i < COUNT_OF(words); i++)
		if (!g_ascii_strcasecmp(text, words[i]))
			*toggle = i % 2 ? TOGGLE_ON : TOGGLE_OFF;
	if (*toggle != TOGGLE_AUTO)
		return true;
	return text_parse_choice(text,
	                         (const char *[]){"true", "false", may_be_auto ? "auto" : NULL, NULL},
	                         error) >= 0;
}

static bool parse_exactly(const char *text, int wanted, float *out, struct error *error)
{
	double numbers[3];
	const int count = text_parse_numbers(text, numbers, wanted, error);
	if (count < 0)
		return false;
	if (count != wanted)
		return fail(error, ERROR_BAD_VALUE, "needs %d number%s, not %d", wanted,
		            wanted == 1 ? "" : "s", count);
	for (int i = 0; i < count; i++)
		out[i] = (float)numbers[i];
	return true;
}

static bool parse_number(const struct option_spec *option, const char *text, float *number,
                         struct error *error)
{
	if (!parse_exactly(text, 1, number, error))
		return false;
	if (*number < (float)option->min || *number > (float)option->max)
		return fail(error, ERROR_BAD_VALUE, "%g is not between %g and %g", *number, option->min,
		            option->max);
	return true;
}

static bool parse_color(const char *text, vec3s *color, struct error *error)
{
	const size_t digits = *text == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
	if ((digits == 3 || digits == 6) && !text[1 + digits]) {
		uint32_t rgb = 0;
		for (size_t i = 0; i < 6; i++)
			rgb = rgb << 4 | (uint32_t)g_ascii_xdigit_value(text[1 + i * digits / 6]);
		*color = color_from_hex(rgb);
		return true;
	}
	if (parse_exactly(text, 3, color->raw, error) && glms_vec3_min(*color) >= 0 &&
	    glms_vec3_max(*color) <= 1)
		return true;
	return fail(error, ERROR_BAD_VALUE,
	            "'%.80s' is not a colour: write #rrggbb, or three numbers from 0 to 1", text);
}

static bool parse_shape_size(const char *text, struct shape_size *size, struct error *error)
{
	double numbers[3];
	size->count = text_parse_numbers(text, numbers, 3, error);
	if (size->count < 0)
		return false;
	if (size->count < 1 || size->count > 3)
		return fail(error, ERROR_BAD_VALUE, "needs 1 to 3 numbers, not %d", size->count);

	for (int i = 0; i < size->count; i++) {
		size->numbers.raw[i] = (float)numbers[i];
		if (numbers[i] < 1e-9)
			return fail(error, ERROR_BAD_VALUE, "%g is not above zero", numbers[i]);
	}
	return true;
}

static bool parse_placement(const struct option_spec *option, const char *text,
                            struct placement *placement, struct error *error)
{
	double numbers[PLACEMENT_MAX_NUMBERS];
	const int count = text_parse_numbers(text, numbers, PLACEMENT_MAX_NUMBERS, error);
	return count >= 0 && placement_set(placement, option->variant, numbers, count, error);
}

static char *make_string(const char *text, const char *folder)
{
	return folder && !g_path_is_absolute(text) && strcmp(folder, ".") != 0
	           ? g_build_filename(folder, text, NULL)
	           : g_strdup(text);
}

/* Commas separate the items, so that these may hold spaces. Without any, names split at spaces. */
static char **make_list(const struct option_spec *option, const char *text, const char *folder)
{
	const bool by_commas = option->type == OPTION_PATHS || strchr(text, ',');
	g_auto(GStrv) pieces = g_strsplit_set(text, by_commas ? "," : " \t", 0);
	g_autoptr(GStrvBuilder) items = g_strv_builder_new();

	for (char **piece = pieces; *piece; piece++) {
		g_autofree char *item = make_string(g_strstrip(*piece), folder);
		if (**piece)
			g_strv_builder_add(items, item);
	}
	return g_strv_builder_end(items);
}

/* Room for a value of any type, to read into before the real one is touched. */
union scratch {
	bool flag;
	int choice;
	enum toggle toggle;
	float number;
	vec3s vector;
	struct optional_color color;
	struct size size;
	struct shape_size shape_size;
	struct field_of_view fov;
	struct placement placement;
	char *string;
	char **list;
};

static bool parse_text(const struct option_spec *option, const char *text, const char *folder,
                       union scratch *out, struct error *error)
{
	enum toggle toggle = TOGGLE_AUTO;

	switch (option->type) {
	case OPTION_BOOL:
		if (!parse_toggle(text, false, &toggle, error))
			return false;
		out->flag = toggle == TOGGLE_ON;
		return true;
	case OPTION_CHOICE:
		out->choice = text_parse_choice(text, option->choices, error);
		return out->choice >= 0;
	case OPTION_TOGGLE:
		return parse_toggle(text, true, &out->toggle, error);
	case OPTION_NUMBER:
		return parse_number(option, text, &out->number, error);
	case OPTION_VECTOR:
		return parse_exactly(text, 3, out->vector.raw, error);
	case OPTION_COLOR:
		return parse_color(text, &out->vector, error);
	case OPTION_OPTIONAL_COLOR:
		out->color.given = true;
		return parse_color(text, &out->color.rgb, error);
	case OPTION_PICTURE_SIZE:
		return text_parse_size(text, &out->size.width, &out->size.height, error);
	case OPTION_SHAPE_SIZE:
		return parse_shape_size(text, &out->shape_size, error);
	case OPTION_FIELD_OF_VIEW:
		out->fov.vertical = option->variant;
		return parse_number(option, text, &out->fov.degrees, error);
	case OPTION_PLACEMENT:
		return parse_placement(option, text, &out->placement, error);
	case OPTION_NAME:
	case OPTION_PATH:
		out->string = make_string(text, option->type == OPTION_PATH ? folder : NULL);
		return true;
	case OPTION_NAMES:
	case OPTION_PATHS:
		out->list = make_list(option, text, option->type == OPTION_PATHS ? folder : NULL);
		return true;
	}
	g_assert_not_reached();
}

/* Of two keys that set one value, such as hfov and vfov, only the first has a default. */
static const struct option_spec *option_with_default(const struct option_spec *option)
{
	return option->type == OPTION_FIELD_OF_VIEW && !option->fallback ? option - 1 : option;
}

bool value_parse(const struct option_spec *option, const char *text, const char *folder,
                 struct values *values, struct error *error)
{
	if (!text) {
		option = option_with_default(option);
		text = option->fallback;
	}
	if (text && !*text)
		return fail(error, ERROR_BAD_VALUE, "the value is missing");

	union scratch parsed;
	memset(&parsed, 0, sizeof(parsed));
	if (option->type == OPTION_PLACEMENT)
		parsed.placement = values->placement;

	if (!text && option->type == OPTION_PLACEMENT)
		parsed.placement.parts &= ~placement_key_parts(option->variant);
	else if (!text || (option->blank_word && !g_ascii_strcasecmp(text, option->blank_word)))
		parsed.number = option->blank_number;
	else if (!parse_text(option, text, folder, &parsed, error))
		return false;

	value_free(option, values);
	memcpy(field(option, values), &parsed, option->size);
	return true;
}
