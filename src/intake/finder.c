#include "intake/finder.h"

#include <string.h>

#include "base/file.h"
#include "base/limit.h"
#include "base/text.h"
#include "intake/guesses.h"
#include "intake/packages.h"

/* The folder that holds the file; or, if it came as bytes, each where it might have been. */
static char **bases_within(char *const *fence, const char *path)
{
	g_autoptr(GStrvBuilder) bases = g_strv_builder_new();

	for (char *const *folder = fence; *folder; folder++) {
		g_autofree char *joined =
			g_build_filename(g_path_is_absolute(path) ? "" : *folder, path, NULL);
		g_autofree char *base = g_path_get_dirname(joined);
		g_autofree char *real_path = file_beneath(joined, fence);

		if (real_path)
			return g_strdupv((char *[]){base, NULL});
		g_strv_builder_add(bases, base);
	}
	return g_strv_builder_end(bases);
}

/* A link to a model may or may not have the model's textures beside it. */
static char **bases_of(const char *path)
{
	g_autofree char *real_path = realpath(path, NULL);
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *real_folder = real_path ? g_path_get_dirname(real_path) : NULL;
	return g_strdupv((char *[]){folder, real_folder, NULL});
}

bool finder_init(struct finder *finder, GBytes *bytes, const char *path, char *const *fence,
                 struct error *error)
{
	g_autofree char *name = g_path_get_basename(path);

	*finder = (struct finder){
		.bases = fence ? bases_within(fence, path) : bases_of(path),
		.fence = fence,
		.package_roots = package_roots(fence, fence),
		.packages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
		.paths_read = g_ptr_array_new_with_free_func(g_free),
	};
	if (!bundle_read(&finder->brought, bytes, name, error))
		return false;
	finder_rewind(finder);
	return true;
}

void finder_set_asset_folders(struct finder *finder, char *const *folders)
{
	g_strfreev(finder->package_roots);
	finder->package_roots = package_roots(folders, finder->fence);
}

static void forget(struct finder *finder)
{
	array_for_each(lookup, &finder->lookups) {
		g_free(lookup->referrer);
		g_free(lookup->reference);
	}
	bundle_finish(&finder->found);
	g_clear_pointer(&finder->digest, g_free);
}

void finder_finish(struct finder *finder)
{
	forget(finder);
	g_free(finder->lookups.items);
	bundle_finish(&finder->brought);
	g_strfreev(finder->bases);
	g_strfreev(finder->package_roots);
	g_hash_table_unref(finder->packages);
	g_ptr_array_unref(finder->paths_read);
}

void finder_rewind(struct finder *finder)
{
	forget(finder);
	finder->lookups.count = 0;
	finder->found = (struct bundle){0};
	finder->found_size = g_bytes_get_size(finder_model(finder)->bytes);
	bundle_add(&finder->found, finder_model(finder)->name, finder_model(finder)->bytes);
}

bool finder_has_bvh(const struct finder *finder)
{
	const struct bundled_file *model = finder_model(finder);
	g_autofree char *opening = text_opening(model->bytes);
	return file_has_ending(model->name, "bvh") ||
	       !g_ascii_strncasecmp(opening, "HIERARCHY", strlen("HIERARCHY"));
}

/* `name` as the folder spells it. Of several spellings, always the same one. */
static char *respelled(const char *folder, const char *name)
{
	g_autofree char *exact = g_build_filename(folder, name, NULL);
	if (g_file_test(exact, G_FILE_TEST_EXISTS))
		return g_steal_pointer(&exact);

	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	g_autofree char *best = NULL;
	for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
		if (file_names_alike(entry, name) && (!best || strcmp(entry, best) < 0)) {
			g_free(best);
			best = g_strdup(entry);
		}
	}
	return best ? g_build_filename(folder, best, NULL) : NULL;
}

static char *locate(const struct finder *finder, const char *base, const char *name)
{
	g_auto(GStrv) parts = g_strsplit(name, "/", -1);
	g_autofree char *path = g_strdup(*name == '/' ? "/" : base);

	for (char **part = parts; path && *part; part++) {
		g_autofree char *folder = path;
		path = respelled(folder, *part);
	}
	if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return NULL;
	return finder->fence ? file_beneath(path, finder->fence) : g_steal_pointer(&path);
}

static const struct bundled_file *keep(struct finder *finder, const char *name, GBytes *bytes,
                                       struct error *error)
{
	array_for_each(file, &finder->found.files)
		if (!strcmp(file->name, name))
			return file;

	if (g_bytes_get_size(bytes) > LIMIT_MODEL_BYTES - MIN(finder->found_size, LIMIT_MODEL_BYTES)) {
		error_set(error, ERROR_LIMIT, "with %.200s, its files are past the limit of %d MiB", name,
		          LIMIT_MODEL_BYTES / MIB);
		return NULL;
	}
	finder->found_size += g_bytes_get_size(bytes);
	bundle_add(&finder->found, name, bytes);
	return &finder->found.files.items[finder->found.files.count - 1];
}

/* A package that has been found stands beside the model as a folder of its name, so that the files
 * in it find each other and a bundle of them needs no package path. */
static char *locate_in_package(struct finder *finder, const char *guess, bool may_search)
{
	const char *slash = strchr(guess, '/');
	if (!slash)
		return NULL;

	g_autofree char *name = g_strndup(guess, slash - guess);
	if (may_search && !g_hash_table_contains(finder->packages, name))
		g_hash_table_insert(finder->packages, g_strdup(name),
		                    package_find(name, finder->package_roots, finder->fence));

	const char *folder = g_hash_table_lookup(finder->packages, name);
	return folder ? locate(finder, folder, slash + 1) : NULL;
}

static char *locate_beside_model(const struct finder *finder, const char *guess)
{
	char *path = NULL;
	for (char **base = finder->bases; *base && !path; base++)
		path = locate(finder, *base, guess);
	return path;
}

/* A missing file and a forbidden one get the same answer, so that a client learns nothing about the
 * rest of the disk. */
static void report_missing(const struct finder *finder, const char *reference, bool is_packaged,
                           struct error *error)
{
	g_autofree char *roots = g_strjoinv(", ", finder->package_roots);

	if (finder->fence)
		error_set(
			error, ERROR_BAD_FILE,
			"cannot find '%.300s' among the files sent, or beneath the config's folder or its "
			"[assets] folders",
			reference);
	else if (is_packaged)
		error_set(
			error, ERROR_BAD_FILE,
			"cannot find '%.200s' in or above %.150s, or in ROS_PACKAGE_PATH, AMENT_PREFIX_PATH "
			"and the [assets] folders (%.500s)",
			reference, finder->bases[0], *roots ? roots : "none is set");
	else
		error_set(error, ERROR_BAD_FILE, "cannot find '%.300s'", reference);
}

/* `address` is a NAME/PATH. A manifest that rules a file out is kept among the files found, so
 * that a bundle of them rules it out too. */
static bool names_another_package(struct finder *finder, const char *name, GBytes *manifest,
                                  const char *address)
{
	g_autofree char *declared = package_name(manifest);
	g_autofree char *wanted = g_strndup(address, strcspn(address, "/"));
	struct error ignored;

	if (!declared || file_names_alike(declared, wanted))
		return false;
	keep(finder, name, manifest, &ignored);
	return true;
}

static const struct bundled_file *find_brought(struct finder *finder, const struct guess *guess,
                                               const char *address)
{
	const struct bundled_file *file = bundle_find(&finder->brought, guess->path);
	const struct bundled_file *manifest =
		file && guess->manifest ? bundle_find(&finder->brought, guess->manifest) : NULL;

	return manifest && names_another_package(finder, manifest->name, manifest->bytes, address)
	           ? NULL
	           : file;
}

static bool lies_in_another_package(struct finder *finder, const struct guess *guess,
                                    const char *address)
{
	struct error ignored;
	g_autofree char *path = guess->manifest ? locate_beside_model(finder, guess->manifest) : NULL;
	g_autoptr(GBytes) manifest = path ? file_read(path, &ignored) : NULL;
	return manifest && names_another_package(finder, guess->manifest, manifest, address);
}

/* The package path is tried after the folders around the model, just before the first guess that
 * leaves out the package's name. */
static char *find_on_disk(struct finder *finder, const GPtrArray *guesses, guint index,
                          const char *address)
{
	const struct guess *guess = guesses->pdata[index];
	const struct guess *next = index + 1 < guesses->len ? guesses->pdata[index + 1] : NULL;
	const bool is_address = !guess->manifest && next && next->manifest;
	g_autofree char *path = locate_beside_model(finder, guess->path);

	if (!path)
		return is_address || !address ? locate_in_package(finder, guess->path, is_address) : NULL;
	return lies_in_another_package(finder, guess, address) ? NULL : g_steal_pointer(&path);
}

static const struct bundled_file *search(struct finder *finder, const char *referrer,
                                         const char *reference, struct error *error)
{
	g_autoptr(GPtrArray) guesses = guess_paths(referrer, reference);
	g_autofree char *address = guess_package_path(reference);

	for (guint i = 0; i < guesses->len; i++) {
		const struct bundled_file *file = find_brought(finder, guesses->pdata[i], address);
		if (file)
			return keep(finder, file->name, file->bytes, error);
	}
	for (guint i = 0; i < guesses->len; i++) {
		const struct guess *guess = guesses->pdata[i];
		char *path = find_on_disk(finder, guesses, i, address);
		if (!path)
			continue;
		g_ptr_array_add(finder->paths_read, path);
		g_autoptr(GBytes) bytes = file_read(path, error);
		return bytes ? keep(finder, guess->path, bytes, error) : NULL;
	}
	report_missing(finder, reference, address, error);
	return NULL;
}

const struct bundled_file *finder_open(struct finder *finder, const char *referrer,
                                       const char *reference, struct error *error)
{
	const struct bundled_file *file = search(finder, referrer, reference, error);
	g_clear_pointer(&finder->digest, g_free);
	array_append(&finder->lookups, (struct lookup){g_strdup(referrer), g_strdup(reference),
	                                               file ? file->name : NULL});
	return file;
}

static void digest_text(GChecksum *digest, const char *text)
{
	g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void digest_file(GChecksum *digest, const struct bundled_file *file)
{
	const size_t size = g_bytes_get_size(file->bytes);
	g_autofree char *label = g_strdup_printf("%zu %s", size, file->name);

	digest_text(digest, label);
	g_checksum_update(digest, g_bytes_get_data(file->bytes, NULL), (gssize)size);
}

const char *finder_digest(struct finder *finder)
{
	if (finder->digest)
		return finder->digest;

	g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
	array_for_each(lookup, &finder->lookups)
		digest_text(digest, lookup->name ?: "");
	for (int i = 1; i < finder->found.files.count; i++)
		digest_file(digest, &finder->found.files.items[i]);
	return finder->digest = g_strdup(g_checksum_get_string(digest));
}
