/* A URDF file's XML as a tree of elements. Errors read FILE:LINE: message. */
#pragma once

#include "base/array.h"
#include "importer/reader.h"

struct element {
	char *tag;
	char **attributes; /* names and values in turn */
	ARRAY(struct element *) children;
	struct element *parent;
	const char *path; /* the input's */
	int line;
};

/* All the elements, the root first; or NULL. The array owns them. */
GPtrArray *elements_parse(const struct input *input, struct error *error);

/* The first child with that tag, and an attribute's value. Both take and may return NULL. */
const struct element *element_child(const struct element *element, const char *tag);
const char *element_text(const struct element *element, const char *attribute);

static inline bool element_is(const struct element *element, const char *tag)
{
	return g_str_equal(element->tag, tag);
}

/* Returns false. */
bool element_blame(const struct element *element, struct error *error);
#define element_fail(element, error, ...) \
	(error_set(error, ERROR_BAD_FILE, __VA_ARGS__), element_blame(element, error), false)

/* An attribute that must be there, or NULL. */
const char *element_require(const struct element *element, const char *attribute,
                            struct error *error);

/* Up to four. Leaves `numbers` as they are if the element or the attribute is missing. */
bool element_numbers(const struct element *element, const char *attribute, float *numbers,
                     int count, struct error *error);

/* The transform in its <origin>, if it has one. */
bool element_origin(const struct element *element, struct transform *origin, struct error *error);
