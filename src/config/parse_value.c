/* Parses the text of an option's value into the option's type. */
#include "config/value.h"

#include <string.h>

#include "base/text.h"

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

/* Reads from 1 to `most` numbers, or exactly `most`. Returns their count, or 0 on failure. */
static int parse_floats(const char *text, int most, bool exactly, float *out, struct error *error)
{
	g_autofree double *numbers = g_new(double, most);
	const int count = text_parse_numbers(text, numbers, most, error);

	if (count < 0)
		return 0;
	if (exactly && count != most)
		return fail(error, ERROR_BAD_VALUE, "needs %d number%s, not %d", most, most == 1 ? "" : "s",
		            count);
	if (count == 0 || count > most)
		return fail(error, most > 16 ? ERROR_LIMIT : ERROR_BAD_VALUE,
		            "needs 1 to %d numbers, not %d", most, count);
	for (int i = 0; i < count; i++)
		out[i] = (float)numbers[i];
	return count;
}

static bool parse_number(const struct option_spec *option, const char *text, float *number,
                         struct error *error)
{
	if (!parse_floats(text, 1, true, number, error))
		return false;
	if (*number < (float)option->min || *number > (float)option->max)
		return fail(error, ERROR_BAD_VALUE, "%g is not between %g and %g", *number, option->min,
		            option->max);
	return option->type != OPTION_WHOLE_NUMBER || *number == floorf(*number) ||
	       fail(error, ERROR_BAD_VALUE, "%g is not a whole number", *number);
}

/* Reads #rgb, #rgba, #rrggbb or #rrggbbaa. */
static bool parse_hex_color(const char *text, vec4s *color)
{
	const size_t digits = strspn(text + 1, "0123456789abcdefABCDEF");
	const size_t width = digits > 4 ? 2 : 1, channels = digits / width;
	if (text[1 + digits] || digits % width != 0 || channels < 3 || channels > 4)
		return false;

	for (size_t i = 0; i < channels; i++) {
		const char *channel = text + 1 + i * width;
		color->raw[i] = (float)(16 * g_ascii_xdigit_value(channel[0]) +
		                        g_ascii_xdigit_value(channel[width - 1])) /
		                UINT8_MAX;
	}
	return true;
}

static bool parse_rgba(const char *text, vec4s *color, struct error *error)
{
	*color = GLMS_VEC4_ONE;
	const bool parsed = *text == '#' ? parse_hex_color(text, color)
	                                 : parse_floats(text, 4, false, color->raw, error) >= 3;

	return (parsed && glms_vec4_min(*color) >= 0 && glms_vec4_max(*color) <= 1) ||
	       fail(error, ERROR_BAD_VALUE,
	            "'%.80s' is not a colour: write #rrggbb, or three numbers from 0 to 1", text);
}

static bool parse_color(const char *text, vec3s *color, struct error *error)
{
	vec4s rgba;
	if (!parse_rgba(text, &rgba, error))
		return false;
	*color = glms_vec3(rgba);
	return rgba.w == 1 ||
	       fail(error, ERROR_BAD_VALUE,
	            "'%.80s' has an alpha, but this colour cannot be translucent: write #rrggbb, or "
	            "three numbers",
	            text);
}

/* A size of 0 becomes one too small to see. A flat shape then still has normals, and an overlay's
 * size stays distinct from auto. */
static bool parse_sizes(const char *text, int wanted, float *sizes, struct error *error)
{
	const int count = parse_floats(text, wanted, false, sizes, error);

	for (int i = 0; count > 0 && i < wanted; i++) {
		sizes[i] = sizes[i < count ? i : 0];
		if (sizes[i] < 0)
			return fail(error, ERROR_BAD_VALUE, "%g is negative", sizes[i]);
		sizes[i] = fmaxf(sizes[i], 1e-9f);
	}
	return count > 0;
}

static bool parse_planes(const char *text, struct planes *planes, struct error *error)
{
	float numbers[4 * LIMIT_CLIP_PLANES] = {0};
	const int count = parse_floats(text, COUNT_OF(numbers), false, numbers, error);

	memcpy(planes->items, numbers, sizeof(numbers));
	planes->count = count / 4;
	return count > 0 &&
	       (count % 4 == 0 || fail(error, ERROR_BAD_VALUE,
	                               "needs four numbers for each plane, not %d in all", count));
}

static bool parse_points(const char *text, GBytes **points, struct error *error)
{
	if (!*text)
		return true;

	g_autofree float *numbers = g_new(float, 3 * LIMIT_POINTS);
	const int count = parse_floats(text, 3 * LIMIT_POINTS, false, numbers, error);

	if (count % 3 != 0)
		return fail(error, ERROR_BAD_VALUE, "needs three numbers for each point, not %d in all",
		            count);
	*points = count > 0 ? g_bytes_new(numbers, sizeof(*numbers) * count) : NULL;
	return count > 0;
}

static bool parse_flags(const char *text, const char *const *choices, unsigned *flags,
                        struct error *error)
{
	g_auto(GStrv) words = g_strsplit_set(text, " \t,", 0);

	for (char **word = words; *word; word++) {
		const int choice = **word ? text_parse_choice(*word, choices, error) : 0;
		if (choice < 0)
			return false;
		*flags |= **word ? 1U << choice : 0;
	}
	return true;
}

/* In a file, where a value is one line, a line break is written \n. */
static bool parse_free_text(const char *text, bool from_file, char **out, struct error *error)
{
	if (strlen(text) > LIMIT_TEXT_BYTES)
		return fail(error, ERROR_LIMIT, "past the limit of %d bytes", LIMIT_TEXT_BYTES);
	if (!g_utf8_validate(text, -1, NULL))
		return fail(error, ERROR_BAD_VALUE, "not UTF-8; save the file in that encoding");

	GString *copy = g_string_new(text);
	if (from_file)
		g_string_replace(copy, "\\n", "\n", 0);
	*out = g_string_free(copy, false);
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

/* Commas separate the items, which may then hold spaces. Names with no comma split at spaces. */
static char **make_list(const struct option_spec *option, const char *text, const char *folder)
{
	const bool by_commas = option->type == OPTION_PATHS || strchr(text, ',');
	g_auto(GStrv) parts = g_strsplit_set(text, by_commas ? "," : " \t", 0);
	g_autoptr(GStrvBuilder) items = g_strv_builder_new();

	for (char **part = parts; *part; part++) {
		g_autofree char *item = make_string(g_strstrip(*part), folder);
		if (**part)
			g_strv_builder_add(items, item);
	}
	return g_strv_builder_end(items);
}

static struct named_file make_named_file(const struct option_spec *option, const char *text,
                                         const char *folder)
{
	for (const char *const *word = option->choices; word && *word; word++)
		if (!g_ascii_strcasecmp(text, *word))
			return (struct named_file){.word = *word};
	return (struct named_file){.path = make_string(text, folder)};
}

bool parse_value(const struct option_spec *option, const char *text, const struct origin *origin,
                 union parsed *out, struct error *error)
{
	const int room = (int)(option->size / sizeof(float));
	const char *folder =
		option->type == OPTION_PATH || option->type == OPTION_PATHS ? origin->folder : NULL;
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
	case OPTION_FLAGS:
		return parse_flags(text, option->choices, &out->flags, error);
	case OPTION_NUMBER:
	case OPTION_WHOLE_NUMBER:
		return parse_number(option, text, out->numbers, error);
	case OPTION_NUMBERS:
		return parse_floats(text, room, true, out->numbers, error);
	case OPTION_COLOR:
		return parse_color(text, &out->color, error);
	case OPTION_OPTIONAL_COLOR:
		out->optional_color.given = true;
		return parse_color(text, &out->optional_color.rgb, error);
	case OPTION_RGBA:
		return parse_rgba(text, &out->rgba, error);
	case OPTION_OPTIONAL_RGBA:
		out->optional_rgba.given = true;
		return parse_rgba(text, &out->optional_rgba.rgba, error);
	case OPTION_PICTURE_SIZE:
		return text_parse_size(text, &out->size.width, &out->size.height, error);
	case OPTION_SIZES:
		return parse_sizes(text, room, out->numbers, error);
	case OPTION_PLANES:
		return parse_planes(text, &out->planes, error);
	case OPTION_POINTS:
		return parse_points(text, &out->points, error);
	case OPTION_UNIFORM:
		/* A colour stays in sRGB, like the colour that a shader's fragment() receives. */
		return *text == '#' ? parse_rgba(text, &out->rgba, error)
		                    : parse_floats(text, 4, false, out->numbers, error);
	case OPTION_TEXT:
		return parse_free_text(text, origin->file, &out->string, error);
	case OPTION_FIELD_OF_VIEW:
		out->fov.vertical = option->variant;
		return parse_number(option, text, &out->fov.degrees, error);
	case OPTION_PLACEMENT:
		return parse_placement(option, text, &out->placement, error);
	case OPTION_NAME:
		out->string = make_string(text, folder);
		return true;
	case OPTION_PATH:
		out->file = make_named_file(option, text, folder);
		return true;
	case OPTION_NAMES:
	case OPTION_PATHS:
		out->list = make_list(option, text, folder);
		return true;
	case OPTION_TYPE_COUNT:
		break;
	}
	g_assert_not_reached();
}
