#include "config/ini.h"

#include <string.h>

#include "base/text.h"
#include "config/options.h"

#define NO_BREAK_SPACE "\xc2\xa0"

static bool is_comment_or_end(const char *text)
{
	return strchr(";#", text[strspn(text, " \t")]);
}

/* Returns what lies within a heading's brackets or a value's quotes, or NULL on failure. */
static char *parse_enclosed(char *text, struct error *error)
{
	const bool is_heading = *text == '[';
	char *close = strchr(text + 1, is_heading ? ']' : *text);

	if (!close)
		return fail_null(error, ERROR_BAD_FILE,
		                 is_heading ? "the heading has no closing ']'"
		                            : "the value has no closing quote");
	if (!is_comment_or_end(close + 1))
		return fail_null(error, ERROR_BAD_FILE, "'%.80s' follows the %s", g_strchug(close + 1),
		                 is_heading ? "heading; keys go on their own lines"
		                            : "closing quote; quote the whole value");
	*close = '\0';
	return text + 1;
}

/* A '#' that opens the value begins a colour, and one inside a word belongs to the word. */
static char *parse_bare(char *text)
{
	char *end = text;
	while (*end && *end != ';' && !(*end == '#' && end > text && g_ascii_isspace(end[-1])))
		end++;
	*end = '\0';
	return g_strchomp(text);
}

static char *skip_spaces(char *text)
{
	while (g_ascii_isspace(*text) || g_str_has_prefix(text, NO_BREAK_SPACE))
		text = g_utf8_next_char(text);
	return text;
}

/* Returns the comment in free text, or NULL. There, ';' or '#' needs a space on each side. */
static char *find_spaced_comment(char *text)
{
	for (char *mark = text; (mark = strpbrk(mark, ";#")); mark++)
		if (mark > text && g_ascii_isspace(mark[-1]) && g_ascii_isspace(mark[1]))
			return mark;
	return NULL;
}

/* Quotes count only around all that precedes a comment. Any others are part of the text. */
static bool parse_quoted_text(char *text, struct ini_line *line)
{
	char *close = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;

	if (!close || !is_comment_or_end(skip_spaces(close + 1)))
		return false;
	*close = '\0';
	line->value = text + 1;
	return true;
}

/* Parses all that follows the equals sign. A '#' that opens the text is part of it. */
static void parse_free_text(char *after_equals, bool from_file, struct ini_line *line)
{
	char *text = skip_spaces(g_strchomp(after_equals));
	if (parse_quoted_text(text, line))
		return;

	char *comment = from_file ? find_spaced_comment(*text == ';' ? after_equals : text) : NULL;
	if (comment)
		comment[-1] = '\0';
	line->cut_off = comment;
	line->value = comment == text ? "" : g_strchomp(text);
}

static bool sets_free_text(const char *text)
{
	g_autofree char *key = g_strndup(text, strcspn(text, "="));
	return strchr(text, '=') && option_is_text(g_strstrip(text_make_spaces_plain(key)));
}

bool ini_parse_line(char *text, bool from_file, struct ini_line *line, struct error *error)
{
	*line = (struct ini_line){0};
	if (sets_free_text(text)) {
		char *equals = strchr(text, '=');
		*equals = '\0';
		line->key = g_strstrip(text_make_spaces_plain(text));
		parse_free_text(equals + 1, from_file, line);
		return true;
	}

	g_strstrip(text_make_spaces_plain(text));
	if (is_comment_or_end(text))
		return true;
	if (*text == '[') {
		line->heading = parse_enclosed(text, error);
		return line->heading;
	}

	char *equals = text + strcspn(text, "=;");
	if (*equals != '=' || equals == text)
		return fail(error, ERROR_BAD_FILE, "expected 'key = value' or '[section]', not '%.80s'",
		            text);
	*equals = '\0';
	line->key = g_strchomp(text);

	char *value = g_strchug(equals + 1);
	line->value =
		*value == '"' || *value == '\'' ? parse_enclosed(value, error) : parse_bare(value);
	return line->value;
}
