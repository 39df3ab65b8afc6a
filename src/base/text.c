#include "base/text.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/array.h"
#include "base/did_you_mean.h"
#include "base/limit.h"

void text_make_printable(char *text)
{
	while (*text) {
		const gunichar character = g_utf8_get_char_validated(text, -1);
		if (g_unichar_validate(character) && !g_unichar_iscntrl(character))
			text = g_utf8_next_char(text);
		else
			*text++ = '?';
	}
}

char *text_make_spaces_plain(char *text)
{
	static const char no_break[] = "\xc2\xa0";
	char *out = strstr(text, no_break);
	if (!out)
		return text;

	for (const char *in = out; *in; in++) {
		const bool is_space = in[0] == no_break[0] && in[1] == no_break[1];
		*out++ = is_space ? ' ' : *in;
		in += is_space;
	}
	*out = '\0';
	return text;
}

char *text_decode_verbatim(GBytes *bytes, struct error *error)
{
	size_t size = 0;
	const char *data = g_bytes_get_data(bytes, &size);
	g_autofree char *converted = NULL;

	if (size >= 2 && (!memcmp(data, "\xff\xfe", 2) || !memcmp(data, "\xfe\xff", 2))) {
		converted = g_convert(data, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL);
		data = converted;
	}
	if (size == 0)
		return g_strdup("");
	if (!data || memchr(data, '\0', size))
		return fail_null(error, ERROR_BAD_FILE, "not a text file; save it as UTF-8");
	const size_t mark = size >= 3 && !memcmp(data, "\xef\xbb\xbf", 3) ? 3 : 0;
	return g_strndup(data + mark, size - mark);
}

char *text_decode(GBytes *bytes, struct error *error)
{
	char *text = text_decode_verbatim(bytes, error);
	return text ? text_make_spaces_plain(text) : NULL;
}

char *text_opening(GBytes *bytes)
{
	size_t size = 0;
	const char *data = g_bytes_get_data(bytes, &size);
	GString *opening = g_string_new("");

	for (size_t i = 0; i < MIN(size, 8192); i++)
		if (g_ascii_isgraph(data[i]) || (opening->len && g_ascii_isspace(data[i])))
			g_string_append_c(opening, data[i]);
	return g_string_free(opening, false);
}

char *text_next_line(char **cursor)
{
	char *line = *cursor;
	if (!*line)
		return NULL;

	char *end = line + strcspn(line, "\r\n");
	*cursor = end + (end[0] == '\r' && end[1] == '\n') + (end[0] != '\0');
	*end = '\0';
	return line;
}

/* This fast path reads plain decimals of up to 15 digits, which is all that motion captures hold.
 * The digits and the power of ten are exact in a double, so one division rounds as strtod does. */
static const char *scan_plain_decimal(const char *text, double *number)
{
	static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
	                                1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
	const char *start = text + (*text == '-'), *end = start, *point = NULL;
	uint64_t digits = 0;

	for (; (*end >= '0' && *end <= '9') || (*end == '.' && !point); end++) {
		if (*end == '.')
			point = end;
		else
			digits = digits * 10 + (uint64_t)(*end - '0');
	}
	const ptrdiff_t count = end - start - (point != NULL);
	if (count == 0 || count >= COUNT_OF(powers) || *end == 'e' || *end == 'E')
		return NULL;
	*number = (*text == '-' ? -1.0 : 1.0) * (double)digits / powers[point ? end - point - 1 : 0];
	return end;
}

const char *text_scan_number(const char *text, double *number)
{
	const char *plain_end = scan_plain_decimal(text, number);
	if (plain_end)
		return plain_end;

	char *end = NULL;
	*number = g_ascii_strtod(text, &end);
	return end != text && isfinite(*number) ? end : NULL;
}

int text_parse_numbers(const char *text, double *numbers, int capacity, struct error *error)
{
	bool tight_comma = false, loose_separator = false;
	int count = 0;

	for (const char *at = text + strspn(text, " \t"); *at; count++) {
		double number = 0;
		const char *end = text_scan_number(at, &number);
		if (!end || !strchr(" \t,", *end) || fabs(number) > LIMIT_MAGNITUDE) {
			error_set(error, ERROR_BAD_VALUE, "'%.*s' is not a number between -%g and %g",
			          (int)CLAMP(strcspn(at, " \t,"), 1, 40), at, LIMIT_MAGNITUDE, LIMIT_MAGNITUDE);
			return -1;
		}
		if (count < capacity)
			numbers[count] = number;

		at = end + strspn(end, " \t");
		const bool comma = *at == ',';
		at += comma + strspn(at + comma, " \t");
		tight_comma |= comma && at == end + 1 && g_ascii_isdigit(*at);
		loose_separator |= !comma && *at;
	}
	if (tight_comma && (loose_separator || capacity == 1)) {
		error_set(error, ERROR_BAD_VALUE, "'%.80s' seems to have a decimal comma; write a point",
		          text);
		return -1;
	}
	return count;
}

bool text_parse_size(const char *text, int *width, int *height, struct error *error)
{
	g_autofree char *spaced = g_strdelimit(g_strdup(text), "xX", ' ');
	double sides[2];

	if (text_parse_numbers(spaced, sides, 2, error) != 2 || sides[0] != floor(sides[0]) ||
	    sides[1] != floor(sides[1]) || sides[0] < 1 || sides[1] < 1)
		return fail(error, ERROR_BAD_VALUE, "'%.80s' is not a size such as 1280x720", text);
	if (sides[0] > LIMIT_PICTURE_SIDE || sides[1] > LIMIT_PICTURE_SIDE)
		return fail(error, ERROR_LIMIT, "%.80s is past the limit of %d pixels a side", text,
		            LIMIT_PICTURE_SIDE);
	*width = (int)sides[0];
	*height = (int)sides[1];
	return true;
}

int text_parse_choice(const char *word, const char *const *choices, struct error *error)
{
	for (int i = 0; choices[i]; i++)
		if (!g_ascii_strcasecmp(word, choices[i]))
			return i;

	struct suggestion nearest = {.typed = word};
	for (int i = 0; choices[i]; i++)
		suggestion_consider(&nearest, choices[i]);
	g_autofree char *all = g_strjoinv(", ", (char **)choices);
	error_set(error, ERROR_BAD_VALUE, "'%.80s' is not one of %s%s", word, all,
	          suggestion_text(&nearest));
	return -1;
}
