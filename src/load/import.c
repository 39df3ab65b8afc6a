#include "load/import.h"

#include <inttypes.h>
#include <string.h>

#include "base/log.h"
#include "base/spool.h"
#include "base/text.h"
#include "geometry/mannequin.h"
#include "load/bvh.h"
#include "load/disk_cache.h"
#include "load/environment/serialize.h"
#include "load/font.h"
#include "load/serialize_model.h"
#include "rig/calibrate.h"
#include "rig/measure_physique.h"
#include "subprocess/run_importer.h"

struct import {
	struct file_input input;
	const struct memory_limits *limits;
	struct error *error;

	struct resolver resolver;
	char *content; /* Identifies the file's bytes, and how they are to be read. */
	GPtrArray *warnings;
};

static bool is_picture(const struct import *import)
{
	return import->input.kind == FILE_IMAGE || import->input.kind == FILE_NORMAL_MAP;
}

static char *identify_content(const struct import *import)
{
	const struct bundled_file *file = resolver_model(&import->resolver);
	const char *ending = import->input.kind == FILE_MODEL ? strrchr(file->name, '.') : NULL;
	g_autofree char *digest = bundled_file_digest(file);

	return g_strdup_printf("%s %u %" PRId64 " %d %s", digest, import->input.kind,
	                       import->limits->budget, import->limits->max_texture, ending ?: "");
}

/* The interning key covers the files that have been looked up so far. A resource that keeps its
 * file's name, for messages or as a clip's name, is shared only under that name. */
static char *key_of(struct import *import, bool with_name)
{
	g_autofree char *base = g_path_get_basename(import->input.path);
	g_autofree char *name =
		import->input.kind == FILE_SHADER
			? g_strdup(import->input.path)
			: g_strconcat(base, "/", resolver_model(&import->resolver)->name, NULL);
	return g_strconcat(import->content, "\n", resolver_digest(&import->resolver), "\n",
	                   with_name ? name : "", NULL);
}

static struct resource *find_loaded(struct import *import)
{
	g_autofree char *nameless = key_of(import, false), *named = key_of(import, true);
	return resource_find(nameless) ?: resource_find(named);
}

/* Calibrates the rig and its clips. A skeleton with no meshes is given a mannequin's. */
static void calibrate(struct model *model)
{
	const bool is_bare = model->meshes.count == 0;

	rig_calibrate(model, is_bare ? MANNEQUIN_SOLE : 0);
	array_for_each(clip, &model->clips)
		rig_calibrate_clip(model, clip);
	if (is_bare)
		mannequin_add_meshes(model);
	rig_measure_physique(model);
	resource_charge(model, model_memory(model));
}

/* Takes ownership of a new resource, or NULL. Completes it and interns it for others to find. */
static struct resource *publish(struct import *import, void *resource)
{
	struct model *model = import->input.kind == FILE_MODEL ? resource : NULL;
	if (!resource)
		return NULL;

	g_autofree char *key =
		key_of(import, model ? model->named_after_file : import->input.kind == FILE_SHADER);
	if (model)
		calibrate(model);
	if (model && model->neutral_source == NEUTRAL_GUESSED)
		log_warning(
			"%s: it has no bind pose and does not rest in a neutral pose, so one was guessed. "
			"A retargeted head, hands and feet may be some degrees off",
			import->input.path);
	return resource_intern(resource, key);
}

/* By now the resolver has the files that the model refers to, so the key is complete. */
static struct resource *deserialize(struct import *import, GBytes *packed)
{
	struct resource *loaded = find_loaded(import);
	if (loaded)
		return loaded;
	if (spool_memory(packed) >= SPOOL_THRESHOLD &&
	    !memory_fits(import->limits, spool_memory(packed), import->error)) {
		error_prefix(import->error, "there is no disk to keep it on");
		return NULL;
	}
	if (is_picture(import))
		return publish(import, deserialize_picture(packed, import->error));
	if (import->input.kind == FILE_ENVIRONMENT)
		return publish(import, deserialize_environment(packed, import->error));
	return publish(import, deserialize_model(packed, import->limits, import->error));
}

/* Runs the importer, and caches its result at the path `entry` unless that is NULL. */
static struct resource *import_uncached(struct import *import, const char *entry)
{
	static const enum importer_task tasks[FILE_KIND_COUNT] = {
		[FILE_MODEL] = TASK_MODEL,
		[FILE_IMAGE] = TASK_PICTURE,
		[FILE_NORMAL_MAP] = TASK_NORMAL_MAP,
		[FILE_ENVIRONMENT] = TASK_ENVIRONMENT,
	};

	resolver_rewind(&import->resolver);
	g_ptr_array_set_size(import->warnings, 0);
	g_autoptr(GBytes) packed = importer_run(tasks[import->input.kind], &import->resolver,
	                                        import->limits, import->warnings, import->error);
	if (!packed)
		return NULL;

	/* With the cache's copy in use, the spooled one is dropped before it reaches the disk. */
	g_autoptr(GBytes) cached =
		entry ? cache_store(entry, &import->resolver, import->warnings, packed) : NULL;
	return deserialize(import, cached ?: packed);
}

/* A client's picture is not cached: it may be one frame of many from a camera. */
static struct resource *import_through_cache(struct import *import)
{
	if (is_picture(import) && import->input.from_client)
		return import_uncached(import, NULL);

	/* The cache key includes the package roots, because an entry's warnings name them. */
	g_autofree char *roots = g_strjoinv(":", import->resolver.package_roots);
	g_autofree char *place =
		g_strconcat(import->input.path, "\n", import->input.kind == FILE_MODEL ? roots : "", NULL);
	g_autofree char *entry = cache_entry_path(import->content, place);
	g_autoptr(GBytes) cached = cache_fetch(entry, &import->resolver, import->warnings);
	struct resource *resource = cached ? deserialize(import, cached) : NULL;

	/* A model that is past the budget would be no smaller if it were imported again. */
	if (resource || (cached && import->error->code == ERROR_LIMIT))
		return resource;
	return import_uncached(import, entry);
}

/* Puts the full path in the error. The importer knows only the file's base name, and some of its
 * messages begin with that. */
static void add_path_to_error(struct error *error, const char *path)
{
	g_autofree char *name = g_path_get_basename(path);
	const struct error cause = *error;
	const char *rest = cause.message + strlen(name);

	if (g_str_has_prefix(cause.message, name) && (*rest == ':' || g_str_has_prefix(rest, " is ")))
		error_set(error, cause.code, "%s%s", path, rest);
	else
		error_prefix(error, "%s", path);
}

static struct resource *import_in_subprocess(struct import *import)
{
	struct resource *resource = import_through_cache(import);

	if (!resource)
		add_path_to_error(import->error, import->input.path);
	for (guint i = 0; resource && i < import->warnings->len; i++)
		log_warning("%s: %s", import->input.path, (const char *)import->warnings->pdata[i]);
	return resource;
}

static void shader_finish(void *data)
{
	struct shader *shader = data;
	g_free(shader->path);
	g_free(shader->text);
}

static bool mentions(const char *code, const char *pattern)
{
	return code && g_regex_match_simple(pattern, code, G_REGEX_RAW, 0);
}

/* Detects which hooks a user's GLSL file defines. Only a GPU can tell whether it compiles. */
static struct shader *shader_import(const char *text, const char *path, struct error *error)
{
	static int shaders_made;
	g_autoptr(GRegex) comment =
		g_regex_new("//[^\\n\\r]*|/\\*.*?(\\*/|$)", G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
	g_autofree char *code = g_regex_replace_literal(comment, text, -1, 0, " ", 0, NULL);
	struct shader *shader = resource_create(RESOURCE_OTHER, sizeof(*shader), shader_finish);

	shader->serial = g_atomic_int_add(&shaders_made, 1) + 1;
	shader->path = g_strdup(path);
	shader->has_vertex = mentions(code, "\\bvoid\\s+vertex\\s*\\(");
	shader->has_fragment = mentions(code, "\\bvoid\\s+fragment\\s*\\(");
	shader->uses_time = mentions(code, "\\bu_time\\b");
	shader->text = g_strdup(text);
	if (!shader->has_vertex && !shader->has_fragment) {
		error_set(error, ERROR_BAD_FILE,
		          "%s defines neither void vertex(...) nor void fragment(...)", path);
		g_clear_pointer(&shader, resource_unref);
	}
	return shader;
}

static bool is_lfs_pointer(GBytes *bytes)
{
	static const char start[] = "version https://git-lfs.";
	return g_bytes_get_size(bytes) >= strlen(start) &&
	       !memcmp(g_bytes_get_data(bytes, NULL), start, strlen(start));
}

static struct resource *load(struct import *import)
{
	GBytes *bytes = resolver_model(&import->resolver)->bytes;
	const char *path = import->input.path;
	g_autofree char *family = import->input.kind == FILE_FONT ? font_family_name(bytes) : NULL;

	if (is_lfs_pointer(bytes))
		return fail_null(
			import->error, ERROR_BAD_FILE,
			"%s is a Git LFS pointer, and not the file; fetch that with `git lfs pull`", path);

	/* A family is interned by its file and not by its name, so each load looks the name up. */
	if (family)
		return (struct resource *)font_open_family(family, import->error);
	if (import->input.kind == FILE_FONT)
		return publish(import, font_import(bytes, path, import->error));
	if (is_picture(import) || import->input.kind == FILE_ENVIRONMENT ||
	    (import->input.kind == FILE_MODEL && !resolver_has_bvh(&import->resolver)))
		return import_in_subprocess(import);

	g_autofree char *text = text_decode(bytes, import->error);
	if (!text) {
		error_prefix(import->error, "%s", path);
		return NULL;
	}
	if (import->input.kind == FILE_SHADER)
		return publish(import, shader_import(text, path, import->error));
	return publish(import, bvh_parse(text, path, import->limits, import->error));
}

static void client_file_finish(void *data)
{
	struct client_file *file = data;
	g_free(file->name);
	g_bytes_unref(file->bytes);
}

/* The history may keep a file after its model has gone, and must not keep it twice. */
static struct client_file *keep_client_file(const struct import *import, const char *key)
{
	struct client_file *file = resource_find(key);
	if (file)
		return file;

	file = resource_create(RESOURCE_OTHER, sizeof(*file), client_file_finish);
	file->kind = import->input.kind;
	file->name = g_strdup(import->input.path);
	file->bytes = import->resolver.found.files.count > 1 ? bundle_write(&import->resolver.found)
	                                                     : spool_copy(import->input.bytes);
	return resource_intern(file, key);
}

/* Takes over the reference to `loaded`, and returns an alias that also holds the client's file. */
static struct resource *with_source(const struct import *import, struct resource *loaded)
{
	g_autofree char *file_key = g_strconcat("file\n", loaded->key, "\n", import->input.path, NULL);
	g_autofree char *alias_key = g_strconcat("alias of ", file_key, NULL);
	struct client_file *file = keep_client_file(import, file_key);
	struct resource *alias = resource_alias(loaded, file);

	/* The file is charged to the alias, so one that only the history keeps is not in the budget. */
	resource_charge(alias, spool_memory(file->bytes));
	resource_unref(file);
	resource_unref(loaded);
	return resource_intern(alias, alias_key);
}

struct resource *import_file(struct file_input input, const struct memory_limits *limits,
                             struct error *error)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	struct import import = {input, limits, error, .warnings = warnings};
	char *const *no_folders = (char *[]){NULL};
	char *const *allowed_roots = input.from_client ? input.folders ?: no_folders : NULL;
	struct resource *resource = NULL;

	if (resolver_init(&import.resolver, input.bytes, input.path, allowed_roots, error)) {
		if (!input.from_client && input.folders)
			resolver_set_asset_folders(&import.resolver, input.folders);
		import.content = identify_content(&import);
		resource = find_loaded(&import) ?: load(&import);
	} else {
		error_prefix(error, "%s", input.path);
	}
	if (resource && input.from_client)
		resource = with_source(&import, resource);

	spool_release_bytes(input.bytes);
	resolver_finish(&import.resolver);
	g_free(import.content);
	return resource;
}
