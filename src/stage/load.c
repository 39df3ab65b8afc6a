#include "stage/load.h"

#include <stdlib.h>
#include <string.h>

#include "asset/import.h"
#include "base/file.h"

static struct model *load_model(const char *path, struct error *error)
{
	g_autoptr(GBytes) bytes = file_read(path, error);
	return bytes ? import_model(bytes, path, error) : NULL;
}

bool load_check_clip(const struct model *model, const char *path, struct error *error)
{
	return model->clips.count > 0 || fail(error, ERROR_BAD_FILE, "%s has no frames", path);
}

/* A crowd made from one file shares one model. */
static bool load_section(struct section *section, GHashTable *loaded, struct error *error)
{
	char *path = section->values.file;
	const bool is_clip = section->kind == SECTION_CLIP;

	section->model = model_ref(g_hash_table_lookup(loaded, path));
	if (!section->model)
		section->model = load_model(path, error);
	if (!section->model || (is_clip && !load_check_clip(section->model, path, error)))
		return section_blame(section, is_clip ? "file" : "model", error);
	g_hash_table_insert(loaded, path, section->model);
	return true;
}

struct settings *load_settings(const struct source *source, struct error *error)
{
	g_autoptr(GHashTable) loaded = g_hash_table_new(g_str_hash, g_str_equal);
	struct settings *settings = source_read(source, error);
	if (!settings)
		return NULL;

	array_for_each(section, &settings->sections) {
		if ((*section)->values.file && !load_section(*section, loaded, error)) {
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

struct model *load_upload(GBytes *bytes, const char *name, struct error *error)
{
	struct model *model = import_model(bytes, name, error);
	if (model) {
		model->source = g_bytes_ref(bytes);
		model->source_name = g_strdup(name);
	}
	return model;
}

static struct model *load_as_upload(const char *real_path, const char *path, struct error *error)
{
	g_autoptr(GBytes) bytes = file_read(real_path, error);
	return bytes ? load_upload(bytes, path, error) : NULL;
}

static bool lies_beneath(const char *real_path, const char *folder)
{
	g_autofree char *real_folder = realpath(folder, NULL);
	g_autofree char *prefix = real_folder ? g_build_filename(real_folder, "/", NULL) : NULL;
	return prefix && g_str_has_prefix(real_path, prefix);
}

/* Links and ".." are resolved first. A missing file and a forbidden one get the same answer, so
 * that a client learns nothing about the rest of the disk. */
struct model *load_for_client(const char *path, char *const *folders, struct error *error)
{
	for (char *const *base = folders; *base; base++) {
		g_autofree char *joined =
			g_build_filename(g_path_is_absolute(path) ? "" : *base, path, NULL);
		g_autofree char *real_path = realpath(joined, NULL);

		for (char *const *folder = folders; real_path && *folder; folder++)
			if (lies_beneath(real_path, *folder))
				return load_as_upload(real_path, path, error);
	}
	error_set(
		error, ERROR_FORBIDDEN,
		"no file '%.200s' beneath the config's folder or its [assets] folders; send any other "
		"file as bytes, as ringctl does",
		path);
	return NULL;
}
