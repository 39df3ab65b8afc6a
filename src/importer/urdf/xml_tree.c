#include "importer/urdf/xml_tree.h"

#include <expat.h>
#include <string.h>

#include "base/text.h"

#define XACRO_ADVICE "expand it first: xacro robot.xacro > robot.urdf"

struct parsing {
	XML_Parser parser;
	const char *path;
	int skipped_lines;
	GPtrArray *elements;
	struct element *open;
};

static void element_destroy(void *data)
{
	struct element *element = data;
	g_free(element->tag);
	g_strfreev(element->attributes);
	g_free(element->children.items);
	g_free(element);
}

static int current_line(const struct parsing *parsing)
{
	/* Debian 13 deprecates this call in favour of one that Debian 12 lacks. */
	G_GNUC_BEGIN_IGNORE_DEPRECATIONS
	return (int)XML_GetCurrentLineNumber(parsing->parser) + parsing->skipped_lines;
	G_GNUC_END_IGNORE_DEPRECATIONS
}

static void begin_element(void *data, const char *tag, const char **attributes)
{
	struct parsing *parsing = data;
	struct element *element = g_new(struct element, 1);

	*element = (struct element){
		.tag = g_strdup(tag),
		.attributes = g_strdupv((char **)attributes),
		.parent = parsing->open,
		.path = parsing->path,
		.line = current_line(parsing),
	};
	if (parsing->open)
		array_append(&parsing->open->children, element);
	g_ptr_array_add(parsing->elements, element);
	parsing->open = element;
}

static void end_element(void *data, const char *tag)
{
	struct parsing *parsing = data;
	parsing->open = parsing->open->parent;
}

/* ROS accepts blank lines before the XML declaration, but expat does not. */
static bool parse(struct parsing *parsing, const char *text, struct error *error)
{
	for (; g_ascii_isspace(*text); text++)
		parsing->skipped_lines += *text == '\n';

	XML_SetUserData(parsing->parser, parsing);
	XML_SetElementHandler(parsing->parser, begin_element, end_element);
	return XML_Parse(parsing->parser, text, (int)strlen(text), true) == XML_STATUS_OK ||
	       fail(error, ERROR_BAD_FILE, "%s:%d: the XML is damaged: %s", parsing->path,
	            current_line(parsing), XML_ErrorString(XML_GetErrorCode(parsing->parser)));
}

static bool check_expanded(const struct element *element, struct error *error)
{
	if (g_str_has_prefix(element->tag, "xacro:"))
		return element_fail(element, error, "<%.60s> is xacro; " XACRO_ADVICE, element->tag);
	for (char **text = element->attributes; *text; text++)
		if (strstr(*text, "${"))
			return element_fail(element, error, "'%.60s' is xacro; " XACRO_ADVICE, *text);
	return true;
}

GPtrArray *elements_parse(const struct input *input, struct error *error)
{
	g_autofree char *decoded = text_decode(input->bytes, error);
	if (!decoded)
		return NULL;

	/* XML comments come in any encoding, so invalid UTF-8 is replaced. */
	g_autofree char *text = g_utf8_make_valid(decoded, -1);
	g_autoptr(GPtrArray) elements = g_ptr_array_new_with_free_func(element_destroy);
	struct parsing parsing = {
		.parser = XML_ParserCreate("UTF-8"), .path = input->path, .elements = elements};
	bool ok = parse(&parsing, text, error);
	XML_ParserFree(parsing.parser);

	for (unsigned i = 0; ok && i < elements->len; i++)
		ok = check_expanded(elements->pdata[i], error);
	return ok ? g_steal_pointer(&elements) : NULL;
}

const struct element *element_child(const struct element *element, const char *tag)
{
	for (int i = 0; element && i < element->children.count; i++)
		if (element_is(element->children.items[i], tag))
			return element->children.items[i];
	return NULL;
}

const char *element_text(const struct element *element, const char *attribute)
{
	for (char **pair = element ? element->attributes : NULL; pair && *pair; pair += 2)
		if (g_str_equal(pair[0], attribute))
			return pair[1];
	return NULL;
}

bool element_prefix_error(const struct element *element, struct error *error)
{
	if (error->code == ERROR_BAD_VALUE)
		error->code = ERROR_BAD_FILE;
	return fail_within(error, "%s:%d", element->path, element->line);
}

const char *element_require(const struct element *element, const char *attribute,
                            struct error *error)
{
	const char *text = element_text(element, attribute);
	return text && *text
	           ? text
	           : element_fail_null(element, error, "<%s> has no '%s'", element->tag, attribute);
}

bool element_numbers(const struct element *element, const char *attribute, float *numbers,
                     int count, struct error *error)
{
	const char *text = element_text(element, attribute);
	double parsed[4];
	if (!text)
		return true;

	const int found = text_parse_numbers(text, parsed, count, error);
	if (found != count) {
		if (found >= 0)
			error_set(error, ERROR_BAD_FILE, "needs %d number%s, not '%.80s'", count,
			          count > 1 ? "s" : "", text);
		error_prefix(error, "<%s> %s", element->tag, attribute);
		return element_prefix_error(element, error);
	}
	for (int i = 0; i < count; i++)
		numbers[i] = (float)parsed[i];
	return true;
}

bool element_origin(const struct element *element, struct transform *origin, struct error *error)
{
	const struct element *child = element_child(element, "origin");
	vec3s xyz = GLMS_VEC3_ZERO, rpy = GLMS_VEC3_ZERO;

	if (!element_numbers(child, "xyz", xyz.raw, 3, error) ||
	    !element_numbers(child, "rpy", rpy.raw, 3, error))
		return false;
	*origin = transform_rigid(xyz, rotation_from_euler(rpy, EULER_XYZ));
	return true;
}
