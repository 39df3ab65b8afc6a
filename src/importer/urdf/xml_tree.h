/* Parses a URDF file's XML into a tree of elements, with expat. Errors read FILE:LINE: message. */
#pragma once

#include "base/array.h"
#include "importer/reader.h"

struct element {
	char *tag;
	char **attributes; /* Names and values alternate. */
	ARRAY(struct element *) children;
	struct element *parent;
	const char *path; /* The file's path, borrowed from the input. */
	int line;
};

/* Returns an array that owns all the elements, with the root first, or NULL on failure. */
GPtrArray *elements_parse(const struct input *input, struct error *error);

/* These return the first child with that tag, and an attribute's value. Both accept a NULL element,
 * and return NULL if there is no match. */
const struct element *element_child(const struct element *element, const char *tag);
const char *element_text(const struct element *element, const char *attribute);

static inline bool element_is(const struct element *element, const char *tag)
{
	return g_str_equal(element->tag, tag);
}

/* Prefixes the error with the element's file and line. Returns false. */
bool element_prefix_error(const struct element *element, struct error *error);
#define element_fail(element, error, ...) \
	(error_set(error, ERROR_BAD_FILE, __VA_ARGS__), element_prefix_error(element, error), false)
#define element_fail_null(...) ((void)element_fail(__VA_ARGS__), NULL)

/* Returns an attribute's value. If that is missing or empty, sets the error and returns NULL. */
const char *element_require(const struct element *element, const char *attribute,
                            struct error *error);

/* Reads `count` numbers, at most four. A missing element or attribute leaves them unchanged. */
bool element_numbers(const struct element *element, const char *attribute, float *numbers,
                     int count, struct error *error);

/* Reads the transform in the element's <origin>, or the identity if it has none. */
bool element_origin(const struct element *element, struct transform *origin, struct error *error);
