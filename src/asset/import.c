#include "asset/import.h"

#include <string.h>

#include "asset/bvh.h"
#include "asset/cache.h"
#include "asset/font.h"
#include "asset/mannequin.h"
#include "asset/pack.h"
#include "asset/shader.h"
#include "asset/survey.h"
#include "asset/texture.h"
#include "base/log.h"
#include "intake/child.h"

static struct model *import_afresh(struct finder *finder, const char *entry, GPtrArray *warnings,
                                   struct error *error)
{
	finder_rewind(finder);
	g_ptr_array_set_size(warnings, 0);

	g_autoptr(GBytes) packed = child_import(finder, warnings, error);
	struct model *model = packed ? unpack_model(packed, error) : NULL;
	if (model)
		cache_store(entry, finder, warnings, packed);
	return model;
}

/* The importer knows the file only by its name, with which a message of a line begins. */
static void blame_file(struct error *error, const char *path)
{
	g_autofree char *name = g_path_get_basename(path);
	const struct error cause = *error;

	if (g_str_has_prefix(cause.message, name) && cause.message[strlen(name)] == ':')
		error_set(error, cause.code, "%s%s", path, cause.message + strlen(name));
	else
		error_prefix(error, "%s", path);
}

static struct model *import_through_cache(struct finder *finder, const char *path,
                                          struct error *error)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *entry = cache_entry_path(finder, path);
	g_autoptr(GBytes) cached = cache_fetch(entry, finder, warnings);
	struct model *model = cached ? unpack_model(cached, error) : NULL;

	model = model ?: import_afresh(finder, entry, warnings, error);
	if (!model)
		blame_file(error, path);
	for (guint i = 0; model && i < warnings->len; i++)
		log_warning("%s: %s", path, (const char *)warnings->pdata[i]);
	return model;
}

/* A bare skeleton is given a mannequin to wear. */
static void survey(struct model *model)
{
	const bool is_bare = model->meshes.count == 0;

	survey_skeleton(model, is_bare ? MANNEQUIN_SOLE : 0);
	array_for_each(clip, &model->clips)
		survey_clip(model, clip);
	if (is_bare)
		mannequin_dress(model);
}

struct model *import_client_model(GBytes *bytes, const char *name, char *const *folders,
                                  GBytes **whole, struct error *error)
{
	struct finder finder;
	struct model *model = NULL;

	if (!finder_init(&finder, bytes, name, folders, error))
		error_prefix(error, "%s", name);
	else if (finder_has_bvh(&finder))
		model = bvh_parse(finder_model(&finder)->bytes, name, error);
	else
		model = import_through_cache(&finder, name, error);

	if (model)
		survey(model);
	if (model && whole)
		*whole = finder.found.files.count > 1 ? bundle_write(&finder.found) : g_bytes_ref(bytes);
	finder_finish(&finder);
	return model;
}

struct model *import_model(GBytes *bytes, const char *path, struct error *error)
{
	return import_client_model(bytes, path, NULL, NULL, error);
}

struct resource *import_file(enum file_kind kind, GBytes *bytes, const char *path,
                             struct error *error)
{
	switch (kind) {
	case FILE_MODEL:
		return (struct resource *)import_model(bytes, path, error);
	case FILE_IMAGE:
		return (struct resource *)texture_import(bytes, path, error);
	case FILE_FONT:
		return (struct resource *)font_import(bytes, path, error);
	case FILE_SHADER:
		return (struct resource *)shader_import(bytes, path, error);
	case FILE_KIND_COUNT:
		break;
	}
	g_assert_not_reached();
}
