/* All the sections of a scene, in the order in which they first appeared. */
#pragma once

#include "config/section.h"

struct settings {
	ARRAY(struct section *) sections; /* references; section K is the one of unnamed kind K */
	ARRAY(int) tickets; /* one for each, rising; unlike an index, it outlasts a removal */
	GHashTable *id_by_title;
	const char *folder;        /* interned; the config file's, or NULL for a built-in scene */
	ARRAY(const char *) files; /* interned; the paths of those read that were not empty */
};

/* With the sections that always exist, at their defaults. */
struct settings *settings_create(void);

/* Copies share the sections. Of the titles left out, one that always exists returns to its
 * defaults. */
struct settings *settings_copy(const struct settings *settings);
struct settings *settings_without(const struct settings *settings, GHashTable *titles);
void settings_destroy(struct settings *settings);

/* The index of a section, or -1. */
int settings_index(const struct settings *settings, const char *title);
struct section *settings_find(const struct settings *settings, const char *title);

/* The ticket of a section, or -1; and the section that has a ticket. */
int settings_id_of(const struct settings *settings, const char *title);
struct section *settings_by_id(const struct settings *settings, int id);

/* The camera, light, node or figure of that name, or NULL. */
struct section *settings_find_node(const struct settings *settings, const char *name);

/* Takes the reference. The section replaces one of the same title, or else comes last. */
void settings_put(struct settings *settings, struct section *section);

/* Returns a section that always exists to its defaults. The settings keep the reference. */
struct section *settings_reset(struct settings *settings, enum section_kind unnamed_kind);

/* One that it has, of a named kind. */
void settings_remove(struct settings *settings, const char *title);

static inline const struct values *settings_values(const struct settings *settings,
                                                   enum section_kind unnamed_kind)
{
	return &settings->sections.items[unnamed_kind]->values;
}
