/* Generates the reference of config keys from the option table. */

#include "base/limit.h"
#include "config/options.h"

static void print_range(FILE *out, const struct option_spec *option)
{
	if (option->max < LIMIT_MAGNITUDE)
		fprintf(out, "%g to %g", option->min, option->max);
	else
		fputs(option->min < 0 ? "number" : option->min == 0 ? "0 or more" : "above 0", out);
}

static void print_form(FILE *out, const struct option_spec *option)
{
	static const char *const forms[OPTION_TYPE_COUNT] = {
		[OPTION_BOOL] = "true, false",
		[OPTION_TOGGLE] = "auto, on, off",
		[OPTION_PLANES] = "4 numbers a plane",
		[OPTION_POINTS] = "3 numbers a point",
		[OPTION_TEXT] = "text",
		[OPTION_COLOR] = "colour",
		[OPTION_OPTIONAL_COLOR] = "colour",
		[OPTION_RGBA] = "colour with alpha",
		[OPTION_OPTIONAL_RGBA] = "colour with alpha",
		[OPTION_PICTURE_SIZE] = "WxH",
		[OPTION_UNIFORM] = "1 to 4 numbers, or a colour",
		[OPTION_NAME] = "name",
		[OPTION_PATH] = "path",
		[OPTION_NAMES] = "names",
		[OPTION_PATHS] = "paths",
	};

	if (option->choices) {
		g_autofree char *choices = g_strjoinv(", ", (char **)option->choices);
		fputs(choices, out);
		if (option->type == OPTION_PATH)
			fprintf(out, ", %s or a path", option->blank_word);
	} else if (option->type == OPTION_PLACEMENT) {
		fprintf(out, "%s%d numbers", option->variant == PLACEMENT_SCALE ? "1 or " : "",
		        placement_key_count(option->variant));
	} else if (option->type == OPTION_NUMBERS || option->type == OPTION_SIZES) {
		fprintf(out, "%s%zu numbers", option->type == OPTION_SIZES ? "1 to " : "",
		        option->size / sizeof(float));
	} else if (option->type == OPTION_PATH && option->variant == ROLE_FONT) {
		fputs("path or family", out);
	} else if (forms[option->type]) {
		fputs(forms[option->type], out);
	} else {
		print_range(out, option);
	}
}

static void print_heading(FILE *out, unsigned sections)
{
	const char *separator = "\n## ";
	for (enum section_kind kind = 0; kind < SECTION_KIND_COUNT; kind++) {
		if (!(sections & 1U << kind))
			continue;
		fprintf(out, "%s[%s%s]", separator, section_kind_names[kind], section_name_form(kind));
		separator = ", ";
	}
	fputs("\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n", out);
}

void reference_print(FILE *out)
{
	fputs("# Config keys\n\n`ringside keys` prints this page.\n", out);
	for (const struct option_spec *option = option_table; option->key; option++) {
		if (option == option_table || option->sections != option[-1].sections)
			print_heading(out, option->sections);
		fprintf(out, "| `%s` | ", option->key);
		print_form(out, option);
		fprintf(out, " | %s | %s |\n", option->fallback ? option->fallback : "", option->help);
	}
}
