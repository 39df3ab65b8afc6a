/* One [section], with its values and where each came from. */
#pragma once

#include "config/options.h"

/* A zeroed one is the socket. */
struct origin {
	const char *file;   /* interned; "--set" has no line */
	const char *folder; /* interned; what relative paths are relative to */
	int line;
};

struct assignment {
	const struct option_spec *option;
	struct origin origin;
	char *text; /* NULL where it restored the default */
};

/* Counted references. Once shared it does not change: edit a copy. */
struct section {
	enum section_kind kind;
	char *title;      /* "fog", "node card" */
	const char *name; /* "fog", "card" */
	unsigned serial;  /* shared with its copies, and with no other section */
	struct origin origin;
	ARRAY(struct assignment) assignments; /* the keys that were given, oldest first */

	struct values values;
	struct model *model; /* a reference to what `values.file` holds, once that is loaded */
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

static inline bool section_by_client(const struct section *section)
{
	return !section->origin.file;
}

/* NULL text restores the default. A failure changes nothing, and its message says where. */
bool section_assign(struct section *section, const char *key, const char *text,
                    struct origin origin, struct error *error);

bool section_gives(const struct section *section, const char *key);

/* Checks the keys that depend on one another. */
bool section_check(const struct section *section, struct error *error);

/* Whether any value differs; or with `reshaping`, any that alters the tree or its figures. */
bool section_differs(const struct section *a, const struct section *b, bool reshaping);

/* Puts "FILE:LINE: [title] key" before the message, and returns false. `key` may be NULL. */
bool section_blame(const struct section *section, const char *key, struct error *error);

/* Puts "FILE:LINE" before the message, and returns false. */
bool origin_blame(struct origin origin, struct error *error);
