#include "config/ini.h"

#include <string.h>

static bool is_comment_or_end(const char *text)
{
	return strchr(";#", text[strspn(text, " \t")]);
}

static bool parse_heading(char *text, struct ini_line *line, struct error *error)
{
	char *close = strchr(text, ']');
	if (!close)
		return fail(error, ERROR_BAD_FILE, "the heading has no closing ']'");
	if (!is_comment_or_end(close + 1))
		return fail(error, ERROR_BAD_FILE,
		            "'%.80s' follows the heading; keys go on their own lines",
		            g_strchug(close + 1));
	*close = '\0';
	line->heading = text + 1;
	return true;
}

static bool parse_quoted(char *text, struct ini_line *line, struct error *error)
{
	char *close = strchr(text + 1, *text);
	if (!close)
		return fail(error, ERROR_BAD_FILE, "the value has no closing quote");
	if (!is_comment_or_end(close + 1))
		return fail(error, ERROR_BAD_FILE,
		            "'%.80s' follows the closing quote; quote the whole value",
		            g_strchug(close + 1));
	*close = '\0';
	line->value = text + 1;
	return true;
}

/* A '#' that opens the value is a colour's, and one inside a word belongs to the word. */
static void parse_bare(char *text, struct ini_line *line)
{
	char *end = text;
	while (*end && *end != ';' && !(*end == '#' && end > text && g_ascii_isspace(end[-1])))
		end++;
	*end = '\0';
	line->value = g_strchomp(text);
}

bool ini_parse_line(char *text, struct ini_line *line, struct error *error)
{
	*line = (struct ini_line){0};
	g_strstrip(text);
	if (is_comment_or_end(text))
		return true;
	if (*text == '[')
		return parse_heading(text, line, error);

	char *equals = text + strcspn(text, "=;");
	if (*equals != '=' || equals == text)
		return fail(error, ERROR_BAD_FILE, "expected 'key = value' or '[section]', not '%.80s'",
		            text);
	*equals = '\0';
	line->key = g_strchomp(text);

	char *value = g_strchug(equals + 1);
	if (*value == '"' || *value == '\'')
		return parse_quoted(value, line, error);
	parse_bare(value, line);
	return true;
}
