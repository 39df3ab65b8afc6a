#include "stage/load.h"

#include "asset/import.h"
#include "base/file.h"
#include "config/check.h"

static struct resource *load_file(enum file_kind kind, const char *path, struct error *error)
{
	g_autoptr(GBytes) bytes = file_read(path, error);
	return bytes ? import_file(kind, bytes, path, error) : NULL;
}

/* Sections that name one file share it. */
static bool load_section(struct section *section, GHashTable *loaded, struct error *error)
{
	for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++) {
		const char *path = section->values.paths[kind];
		if (!path)
			continue;

		char *key = g_strdup_printf("%u %s", kind, path);
		section->files[kind] =
			resource_ref(g_hash_table_lookup(loaded, key)) ?: load_file(kind, path, error);
		g_hash_table_insert(loaded, key, section->files[kind]);
		if (!section->files[kind])
			return section_blame(section, section_file_key(section, kind), error);
	}
	return section_check_files(section, error);
}

struct settings *load_settings(const struct source *source, struct error *error)
{
	g_autoptr(GHashTable) loaded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct settings *settings = source_read(source, error);
	if (!settings)
		return NULL;

	array_for_each(section, &settings->sections) {
		if (!load_section(*section, loaded, error)) {
			settings_destroy(settings);
			return NULL;
		}
	}
	return settings;
}

char **load_client_folders(const struct settings *settings)
{
	g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
	char **assets = settings_values(settings, SECTION_ASSETS)->folders;

	if (settings->folder)
		g_strv_builder_add(folders, settings->folder);
	if (assets)
		g_strv_builder_addv(folders, (const char **)assets);
	return g_strv_builder_end(folders);
}

struct resource *load_upload(enum file_kind kind, GBytes *bytes, const char *name,
                             char *const *folders, struct error *error)
{
	g_autoptr(GBytes) whole = NULL;
	struct resource *resource =
		kind == FILE_MODEL
			? (struct resource *)import_client_model(bytes, name, folders, &whole, error)
			: import_file(kind, bytes, name, error);
	if (resource) {
		resource->source = g_bytes_ref(whole ?: bytes);
		resource->source_name = g_strdup(name);
	}
	return resource;
}

/* Links and ".." are resolved first. A missing file and a forbidden one get the same answer, so
 * that a client learns nothing about the rest of the disk. */
GBytes *load_client_path(const char *path, char *const *folders, struct error *error)
{
	for (char *const *base = folders; *base; base++) {
		g_autofree char *joined =
			g_build_filename(g_path_is_absolute(path) ? "" : *base, path, NULL);
		g_autofree char *real_path = file_beneath(joined, folders);
		if (real_path)
			return file_read(real_path, error);
	}
	error_set(error, ERROR_FORBIDDEN,
	          "no file '%.200s' beneath the config's folder or its [assets] folders. Any other "
	          "must be sent as bytes, which ringctl does if it finds the file",
	          path);
	return NULL;
}
