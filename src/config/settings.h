/* Holds all the sections of a scene, in the order in which they first appeared. */
#pragma once

#include "config/section.h"

struct settings {
	ARRAY(struct section *) sections; /* References. An unnamed kind's section is at index kind. */
	ARRAY(int) ids; /* Each section's id, ascending. Unlike an index, an id outlasts removals. */
	GHashTable *id_by_title;
	const char *folder;        /* The config's interned folder; NULL for a built-in scene. */
	ARRAY(const char *) files; /* The interned paths of the non-empty files that were read. */
};

/* Returns settings that have only the sections that always exist, at their defaults. */
struct settings *settings_create(void);

/* A copy shares its sections with the original. settings_without() leaves out `titles`, but a
 * section that always exists returns to its defaults instead. */
struct settings *settings_copy(const struct settings *settings);
struct settings *settings_without(const struct settings *settings, GHashTable *titles);
void settings_destroy(struct settings *settings);

/* Returns the index of a section, or -1. */
int settings_index(const struct settings *settings, const char *title);
struct section *settings_find(const struct settings *settings, const char *title);

/* These return the id of a section, or -1; and the section that has an id. */
int settings_id_of(const struct settings *settings, const char *title);
struct section *settings_by_id(const struct settings *settings, int id);

/* Returns the camera, light, node or figure of that name, or NULL. */
struct section *settings_find_node(const struct settings *settings, const char *name);

/* Takes the reference. The section replaces one of the same title, or else comes last. */
void settings_put(struct settings *settings, struct section *section);

/* Resets a section that always exists to its defaults. The settings keep the reference. */
struct section *settings_reset(struct settings *settings, enum section_kind unnamed_kind);

/* Removes a section, which must exist and be of a named kind. */
void settings_remove(struct settings *settings, const char *title);

static inline const struct values *settings_values(const struct settings *settings,
                                                   enum section_kind unnamed_kind)
{
	return &settings->sections.items[unnamed_kind]->values;
}
