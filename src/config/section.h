/* Holds one [section] of the config, with its values and the origin of each. */
#pragma once

#include "config/options.h"

struct assignment {
	const struct option_spec *option;
	struct origin origin;
	char *key;  /* The option's key, or a uniform's name. */
	char *text; /* The value as written, or NULL if the default was restored. */
};

struct assignment assignment_copy(const struct assignment *assignment);
void assignment_finish(struct assignment *assignment);

/* A section is reference-counted, and immutable once it is shared: edit a copy. */
struct section {
	enum section_kind kind;
	char *title;      /* The kind and any name, such as "fog" or "node card". */
	const char *name; /* The title's last part, such as "fog" or "card". */
	unsigned serial;  /* A number that only the section and its copies have. */
	struct origin origin;
	ARRAY(struct assignment) assignments; /* The keys that were given, oldest first. */

	struct values values;
	struct resource *files[ROLE_COUNT]; /* References to its files, once they are loaded. */
};

/* Checks a heading such as "Node  card" and returns its title, which the caller frees. */
char *section_parse_title(const char *heading, struct error *error);

enum section_kind section_kind_of(const char *title);

/* Creates a section with every key at its default. `title` comes from section_parse_title(). */
struct section *section_create(const char *title, struct origin origin);
struct section *section_copy(const struct section *section);
struct section *section_ref(struct section *section);
void section_unref(struct section *section);

typedef struct section section_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(section_t, section_unref)

static inline struct model *section_model(const struct section *section)
{
	return (struct model *)section->files[ROLE_MODEL];
}

/* A node with a model is a figure too, whose joints are the model's parts. */
static inline bool section_is_figure(const struct section *section)
{
	return section->kind == SECTION_FIGURE ||
	       (section->kind == SECTION_NODE && section->values.files[ROLE_MODEL].path);
}

/* Returns whether the section names a file in that role which has yet to be loaded. */
static inline bool section_lacks(const struct section *section, enum file_role role)
{
	return section->values.files[role].path && !section->files[role];
}

/* Returns the key that names the section's file in that role. */
const char *section_file_key(const struct section *section, enum file_role role);

static inline bool section_by_client(const struct section *section)
{
	return !section->origin.file;
}

/* Sets a key; NULL text restores its default. A failure changes nothing, and names the origin. */
bool section_assign(struct section *section, const char *key, const char *text,
                    struct origin origin, struct error *error);

/* Returns the key's assignment, or NULL if it has never been assigned. */
const struct assignment *section_assignment(const struct section *section, const char *key);
bool section_gives(const struct section *section, const char *key);

/* Returns whether a client has changed the file in `file_key` since `key` was set. */
bool section_outlives(const struct section *section, const char *key, const char *file_key);

/* Returns whether any value differs. With `reshaping`, only values that alter the node tree or its
 * figures count. */
bool section_differs(const struct section *a, const struct section *b, bool reshaping);

/* Puts "FILE:LINE: [title] key" before the message, and returns false. `key` may be NULL. */
bool section_prefix_error(const struct section *section, const char *key, struct error *error);

/* Puts "FILE:LINE" before the message, and returns false. */
bool origin_prefix_error(struct origin origin, struct error *error);

/* These work like fail(), and add the same prefixes. */
#define section_fail(section, key, error, ...) \
	(error_set(error, __VA_ARGS__), section_prefix_error(section, key, error))
#define origin_fail(origin, error, ...) \
	(error_set(error, __VA_ARGS__), origin_prefix_error(origin, error))

/* Checks the keys that depend on one another. */
bool section_check(const struct section *section, struct error *error);

/* Runs the checks that need the section's files to be loaded. */
bool section_check_files(const struct section *section, struct error *error);
