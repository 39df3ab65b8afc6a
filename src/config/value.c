#include "config/value.h"

#include <string.h>

/* This says what a value points to, which decides how it is copied and freed. */
enum ownership { OWNS_NOTHING, OWNS_STRING, OWNS_LIST, OWNS_BYTES, OWNS_UNIFORMS };

static enum ownership ownership_of(const struct option_spec *option)
{
	static const enum ownership ownerships[OPTION_TYPE_COUNT] = {
		[OPTION_NAME] = OWNS_STRING,      [OPTION_TEXT] = OWNS_STRING, [OPTION_PATH] = OWNS_STRING,
		[OPTION_NAMES] = OWNS_LIST,       [OPTION_PATHS] = OWNS_LIST,  [OPTION_POINTS] = OWNS_BYTES,
		[OPTION_UNIFORM] = OWNS_UNIFORMS,
	};
	return ownerships[option->type];
}

static void *field(const struct option_spec *option, const struct values *values)
{
	return (char *)values + option->offset;
}

static void *held(const struct option_spec *option, const struct values *values)
{
	void *pointer = NULL;
	if (ownership_of(option) != OWNS_NOTHING)
		memcpy(&pointer, field(option, values), sizeof(pointer));
	return pointer;
}

void value_unshare(const struct option_spec *option, struct values *values)
{
	void *pointer = held(option, values);
	if (!pointer)
		return;

	if (ownership_of(option) == OWNS_STRING)
		pointer = g_strdup(pointer);
	else if (ownership_of(option) == OWNS_LIST)
		pointer = g_strdupv(pointer);
	else if (ownership_of(option) == OWNS_BYTES)
		pointer = g_bytes_ref(pointer);
	else
		pointer = g_memdup2(pointer, sizeof(struct uniforms));
	memcpy(field(option, values), &pointer, sizeof(pointer));
}

void value_free(const struct option_spec *option, struct values *values)
{
	void *pointer = held(option, values);
	if (!pointer)
		return;

	if (ownership_of(option) == OWNS_LIST)
		g_strfreev(pointer);
	else if (ownership_of(option) == OWNS_BYTES)
		g_bytes_unref(pointer);
	else
		g_free(pointer);
	memset(field(option, values), 0, sizeof(pointer));
}

bool value_equal(const struct option_spec *option, const struct values *a, const struct values *b)
{
	const void *first = held(option, a), *second = held(option, b);
	if (!first || !second)
		return !memcmp(field(option, a), field(option, b), option->size);

	if (ownership_of(option) == OWNS_STRING)
		return !strcmp(first, second);
	if (ownership_of(option) == OWNS_LIST)
		return g_strv_equal(first, second);
	if (ownership_of(option) == OWNS_BYTES)
		return g_bytes_equal(first, second);
	return !memcmp(first, second, sizeof(struct uniforms));
}

/* Sets a uniform, or removes it if `numbers` is NULL. */
static bool store_uniform(struct values *values, const char *name, const float *numbers,
                          struct error *error)
{
	struct uniforms *uniforms = values->material.uniforms;
	struct uniform_value *uniform = uniforms_find(uniforms, name);

	if (!numbers) {
		if (uniform)
			*uniform = uniforms->items[--uniforms->count];
		return true;
	}
	if (strlen(name) >= sizeof(uniform->name) - 1 ||
	    (!uniform && uniforms && uniforms->count == LIMIT_UNIFORMS))
		return fail(error, ERROR_LIMIT, "past the limit of %d uniforms, with names of %zu letters",
		            LIMIT_UNIFORMS, sizeof(uniform->name) - 2);
	if (!uniforms)
		uniforms = values->material.uniforms = g_new0(struct uniforms, 1);
	if (!uniform)
		uniform = &uniforms->items[uniforms->count++];
	g_strlcpy(uniform->name, name, sizeof(uniform->name));
	memcpy(uniform->numbers, numbers, sizeof(uniform->numbers));
	return true;
}

/* Of two keys that set one value, such as hfov and vfov, only the first has a default. */
static const struct option_spec *option_with_default(const struct option_spec *option)
{
	return option->type == OPTION_FIELD_OF_VIEW && !option->fallback ? option - 1 : option;
}

bool value_parse(const struct option_spec *option, const char *key, const char *text,
                 const struct origin *origin, struct values *values, struct error *error)
{
	if (!text) {
		option = option_with_default(option);
		text = option->fallback;
	}
	if (text && !*text && option->type != OPTION_TEXT && option->type != OPTION_POINTS)
		return fail(error, ERROR_BAD_VALUE, "the value is missing");

	union parsed parsed;
	memset(&parsed, 0, sizeof(parsed));
	if (option->type == OPTION_PLACEMENT)
		parsed.placement = values->placement;

	if (!text && option->type == OPTION_PLACEMENT)
		parsed.placement.parts &= ~placement_key_parts(option->variant);
	else if (!text || (option->blank_word && !g_ascii_strcasecmp(text, option->blank_word)))
		parsed.numbers[0] = option->blank_number;
	else if (!parse_value(option, text, origin, &parsed, error))
		return false;

	if (option->type == OPTION_UNIFORM)
		return store_uniform(values, key, text ? parsed.numbers : NULL, error);
	value_free(option, values);
	memcpy(field(option, values), &parsed, option->size);
	return true;
}

int value_numbers(const struct option_spec *option, const char *key, struct values *values,
                  float **numbers)
{
	struct uniform_value *uniform = uniforms_find(values->material.uniforms, key);
	struct optional_color *optional = field(option, values);
	struct optional_rgba *optional_rgba = field(option, values);

	*numbers = field(option, values);
	if (option->no_tween || option->reshapes)
		return 0;

	switch (option->type) {
	case OPTION_NUMBER:
	case OPTION_NUMBERS:
	case OPTION_SIZES:
	case OPTION_COLOR:
	case OPTION_RGBA:
		return (int)(option->size / sizeof(float));
	case OPTION_FIELD_OF_VIEW:
		return values->projection.fov.vertical == option->variant;
	case OPTION_PLANES:
		return 4 * values->render.planes.count;
	case OPTION_OPTIONAL_COLOR:
		*numbers = optional->rgb.raw;
		return optional->given ? 3 : 0;
	case OPTION_OPTIONAL_RGBA:
		*numbers = optional_rgba->rgba.raw;
		return optional_rgba->given ? 4 : 0;
	case OPTION_UNIFORM:
		*numbers = uniform ? uniform->numbers : NULL;
		return uniform ? COUNT_OF(uniform->numbers) : 0;
	default:
		return 0;
	}
}
