#include "config/settings.h"

#include <string.h>

#include "base/limit.h"

struct settings *settings_create(void)
{
	struct settings *settings = g_new0(struct settings, 1);
	settings->id_by_title = g_hash_table_new(g_str_hash, g_str_equal);

	for (enum section_kind kind = 0; !section_kind_is_named(kind); kind++)
		settings_reset(settings, kind);
	return settings;
}

struct settings *settings_without(const struct settings *settings, GHashTable *titles)
{
	struct settings *copy = settings_create();
	copy->folder = settings->folder;
	array_for_each(file, &settings->files)
		array_append(&copy->files, *file);
	array_for_each(section, &settings->sections)
		if (!titles || !g_hash_table_contains(titles, (*section)->title))
			settings_put(copy, section_ref(*section));
	return copy;
}

struct settings *settings_copy(const struct settings *settings)
{
	return settings_without(settings, NULL);
}

void settings_destroy(struct settings *settings)
{
	if (!settings)
		return;
	g_hash_table_unref(settings->id_by_title);
	array_release_each(&settings->sections, section_unref);
	g_free(settings->ids.items);
	g_free(settings->files.items);
	g_free(settings);
}

static int compare_ids(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

int settings_id_of(const struct settings *settings, const char *title)
{
	return GPOINTER_TO_INT(g_hash_table_lookup(settings->id_by_title, title)) - 1;
}

static int index_of_id(const struct settings *settings, int id)
{
	const int *ids = settings->ids.items, count = settings->ids.count;

	if (id < 0 || (id < count && ids[id] == id))
		return id;
	g_assert(ids);
	return (int)((const int *)bsearch(&id, ids, count, sizeof(int), compare_ids) - ids);
}

struct section *settings_by_id(const struct settings *settings, int id)
{
	return settings->sections.items[index_of_id(settings, id)];
}

int settings_index(const struct settings *settings, const char *title)
{
	return index_of_id(settings, settings_id_of(settings, title));
}

struct section *settings_find(const struct settings *settings, const char *title)
{
	const int index = settings_index(settings, title);
	return index < 0 ? NULL : settings->sections.items[index];
}

struct section *settings_find_node(const struct settings *settings, const char *name)
{
	if (!strcmp(name, section_kind_names[SECTION_CAMERA]))
		return settings->sections.items[SECTION_CAMERA];

	struct section *section = NULL;
	for (enum section_kind kind = SECTION_KIND_COUNT - 1; !section && section_kind_is_named(kind);
	     kind--) {
		char title[2 * LIMIT_NAME_BYTES];
		if (!section_kind_is_node(kind))
			continue;
		g_strlcpy(g_stpcpy(g_stpcpy(title, section_kind_names[kind]), " "), name,
		          LIMIT_NAME_BYTES + 2);
		section = settings_find(settings, title);
	}
	return section;
}

void settings_put(struct settings *settings, struct section *section)
{
	const int found = settings_index(settings, section->title);
	const int index = found < 0 ? settings->sections.count : found;
	if (found < 0) {
		array_append(&settings->sections, NULL);
		array_append(&settings->ids, index ? settings->ids.items[index - 1] + 1 : 0);
	}
	g_assert(settings->sections.items);

	g_hash_table_replace(settings->id_by_title, section->title,
	                     GINT_TO_POINTER(settings->ids.items[index] + 1));
	section_unref(settings->sections.items[index]);
	settings->sections.items[index] = section;
}

struct section *settings_reset(struct settings *settings, enum section_kind unnamed_kind)
{
	struct section *section =
		section_create(section_kind_names[unnamed_kind], (struct origin){.file = "defaults"});
	settings_put(settings, section);
	return section;
}

void settings_remove(struct settings *settings, const char *title)
{
	const int index = settings_index(settings, title);
	struct section *section = settings->sections.items[index];

	g_hash_table_remove(settings->id_by_title, title);
	array_remove(&settings->sections, index);
	array_remove(&settings->ids, index);
	section_unref(section);
}
