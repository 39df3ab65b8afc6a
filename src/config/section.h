/* One [section], with its values and where each came from. */
#pragma once

#include "config/options.h"

struct assignment {
	const struct option_spec *option;
	struct origin origin;
	char *key;  /* the option's, or a uniform's name */
	char *text; /* NULL where it restored the default */
};

struct assignment assignment_copy(const struct assignment *assignment);
void assignment_finish(struct assignment *assignment);

/* Counted references. Once shared it does not change: edit a copy. */
struct section {
	enum section_kind kind;
	char *title;      /* "fog", "node card" */
	const char *name; /* "fog", "card" */
	unsigned serial;  /* shared with its copies, and with no other section */
	struct origin origin;
	ARRAY(struct assignment) assignments; /* the keys that were given, oldest first */

	struct values values;
	struct resource *files[FILE_KIND_COUNT]; /* references to what its paths name, once loaded */
};

/* Checks a heading such as "Node  card" and returns its title, which the caller frees. */
char *section_parse_title(const char *heading, struct error *error);

enum section_kind section_kind_of(const char *title);

/* Takes a title from section_parse_title. Every key has its default. */
struct section *section_create(const char *title, struct origin origin);
struct section *section_copy(const struct section *section);
struct section *section_ref(struct section *section);
void section_unref(struct section *section);

typedef struct section section_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(section_t, section_unref)

static inline struct model *section_model(const struct section *section)
{
	return (struct model *)section->files[FILE_MODEL];
}

/* A node with a model is a figure too, whose joints are the model's parts. */
static inline bool section_is_figure(const struct section *section)
{
	return section->kind == SECTION_FIGURE ||
	       (section->kind == SECTION_NODE && section->values.paths[FILE_MODEL]);
}

/* Whether it names a file of that kind which has yet to be loaded. */
static inline bool section_lacks(const struct section *section, enum file_kind kind)
{
	return section->values.paths[kind] && !section->files[kind];
}

/* The key that names its file of that kind. */
const char *section_file_key(const struct section *section, enum file_kind kind);

static inline bool section_by_client(const struct section *section)
{
	return !section->origin.file;
}

/* NULL text restores the default. A failure changes nothing, and its message says where. */
bool section_assign(struct section *section, const char *key, const char *text,
                    struct origin origin, struct error *error);

/* NULL if the key has never been assigned. */
const struct assignment *section_assignment(const struct section *section, const char *key);
bool section_gives(const struct section *section, const char *key);

/* Whether any value differs; or with `reshaping`, any that alters the tree or its figures. */
bool section_differs(const struct section *a, const struct section *b, bool reshaping);

/* Puts "FILE:LINE: [title] key" before the message, and returns false. `key` may be NULL. */
bool section_blame(const struct section *section, const char *key, struct error *error);

/* Puts "FILE:LINE" before the message, and returns false. */
bool origin_blame(struct origin origin, struct error *error);
