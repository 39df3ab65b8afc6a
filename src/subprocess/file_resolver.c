#include "subprocess/file_resolver.h"

#include <string.h>

#include "base/file.h"
#include "base/limit.h"
#include "base/text.h"
#include "subprocess/asset_search_paths.h"

/* Returns the file's folder or, for an upload, each folder in which the file might have been. */
static char **bases_within(char *const *allowed_roots, const char *path)
{
	g_autoptr(GStrvBuilder) bases = g_strv_builder_new();

	for (char *const *folder = allowed_roots; *folder; folder++) {
		g_autofree char *joined =
			g_build_filename(g_path_is_absolute(path) ? "" : *folder, path, NULL);
		g_autofree char *base = g_path_get_dirname(joined);
		g_autofree char *real_path = file_beneath(joined, allowed_roots);

		if (real_path)
			return g_strdupv((char *[]){base, NULL});
		g_strv_builder_add(bases, base);
	}
	return g_strv_builder_end(bases);
}

/* A model's textures may lie beside a symlink to it, or beside the symlink's target. */
static char **bases_of(const char *path)
{
	g_autofree char *real_path = realpath(path, NULL);
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *real_folder = real_path ? g_path_get_dirname(real_path) : NULL;
	return g_strdupv((char *[]){folder, real_folder, NULL});
}

bool resolver_init(struct resolver *resolver, GBytes *bytes, const char *path,
                   char *const *allowed_roots, struct error *error)
{
	g_autofree char *name = g_path_get_basename(path);

	*resolver = (struct resolver){
		.bases = allowed_roots ? bases_within(allowed_roots, path) : bases_of(path),
		.allowed_roots = allowed_roots,
		.package_roots = package_roots(allowed_roots, allowed_roots),
		.packages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
		.paths_read = g_ptr_array_new_with_free_func(g_free),
	};
	if (!bundle_read(&resolver->supplied, bytes, name, error))
		return false;
	resolver_rewind(resolver);
	return true;
}

void resolver_set_asset_folders(struct resolver *resolver, char *const *folders)
{
	g_strfreev(resolver->package_roots);
	resolver->package_roots = package_roots(folders, resolver->allowed_roots);
}

static void clear_results(struct resolver *resolver)
{
	array_for_each(lookup, &resolver->lookups) {
		g_free(lookup->referrer);
		g_free(lookup->reference);
	}
	bundle_finish(&resolver->found);
	g_clear_pointer(&resolver->digest, g_free);
}

void resolver_finish(struct resolver *resolver)
{
	clear_results(resolver);
	g_free(resolver->lookups.items);
	bundle_finish(&resolver->supplied);
	g_strfreev(resolver->bases);
	g_strfreev(resolver->package_roots);
	g_hash_table_unref(resolver->packages);
	g_ptr_array_unref(resolver->paths_read);
}

void resolver_rewind(struct resolver *resolver)
{
	clear_results(resolver);
	resolver->lookups.count = 0;
	resolver->found = (struct bundle){0};
	resolver->found_size = g_bytes_get_size(resolver_model(resolver)->bytes);
	bundle_add(&resolver->found, resolver_model(resolver)->name, resolver_model(resolver)->bytes);
}

bool resolver_has_bvh(const struct resolver *resolver)
{
	const struct bundled_file *model = resolver_model(resolver);
	g_autofree char *opening = text_opening(model->bytes);
	return file_has_ending(model->name, "bvh") ||
	       !g_ascii_strncasecmp(opening, "HIERARCHY", strlen("HIERARCHY"));
}

/* Returns the path of `name` in the folder, in any letter case. Of several, the least is chosen. */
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

static char *locate(const struct resolver *resolver, const char *base, const char *name)
{
	g_auto(GStrv) parts = g_strsplit(name, "/", -1);
	g_autofree char *path = g_strdup(*name == '/' ? "/" : base);

	for (char **part = parts; path && *part; part++) {
		g_autofree char *folder = path;
		path = respelled(folder, *part);
	}
	if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return NULL;
	return resolver->allowed_roots ? file_beneath(path, resolver->allowed_roots)
	                               : g_steal_pointer(&path);
}

static const struct bundled_file *add_found(struct resolver *resolver, const char *name,
                                            GBytes *bytes, struct error *error)
{
	array_for_each(file, &resolver->found.files)
		if (!strcmp(file->name, name))
			return file;

	if (g_bytes_get_size(bytes) > LIMIT_MODEL_BYTES - MIN(resolver->found_size, LIMIT_MODEL_BYTES))
		return fail_null(error, ERROR_LIMIT, "with %.200s, its files are past the limit of %d MiB",
		                 name, LIMIT_MODEL_BYTES / MIB);
	resolver->found_size += g_bytes_get_size(bytes);
	bundle_add(&resolver->found, name, bytes);
	return &resolver->found.files.items[resolver->found.files.count - 1];
}

/* A package that has been found is treated as a folder of its name beside the model, so that its
 * files find each other and a bundle of them needs no package path. */
static char *locate_in_package(struct resolver *resolver, const char *candidate, bool may_search)
{
	const char *slash = strchr(candidate, '/');
	if (!slash)
		return NULL;

	g_autofree char *name = g_strndup(candidate, slash - candidate);
	if (may_search && !g_hash_table_contains(resolver->packages, name))
		g_hash_table_insert(resolver->packages, g_strdup(name),
		                    package_find(name, resolver->package_roots, resolver->allowed_roots));

	const char *folder = g_hash_table_lookup(resolver->packages, name);
	return folder ? locate(resolver, folder, slash + 1) : NULL;
}

static char *locate_beside_model(const struct resolver *resolver, const char *candidate)
{
	char *path = NULL;
	for (char **base = resolver->bases; *base && !path; base++)
		path = locate(resolver, *base, candidate);
	return path;
}

/* A missing file and a forbidden one get the same answer, so that a client learns nothing about the
 * rest of the disk. */
static void report_missing(const struct resolver *resolver, const char *reference, bool is_packaged,
                           struct error *error)
{
	g_autofree char *roots = g_strjoinv(", ", resolver->package_roots);

	if (resolver->allowed_roots)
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
			reference, resolver->bases[0], *roots ? roots : "none is set");
	else
		error_set(error, ERROR_BAD_FILE, "cannot find '%.300s'", reference);
}

/* `address` is a NAME/PATH. A manifest that rules a file out is kept among the files found, so
 * that a bundle of them rules it out too. */
static bool names_another_package(struct resolver *resolver, const char *name, GBytes *manifest,
                                  const char *address)
{
	g_autofree char *declared = package_name(manifest);
	g_autofree char *wanted = g_strndup(address, strcspn(address, "/"));
	struct error ignored;

	if (!declared || file_names_alike(declared, wanted))
		return false;
	add_found(resolver, name, manifest, &ignored);
	return true;
}

static const struct bundled_file *find_in_bundle(struct resolver *resolver,
                                                 const struct path_candidate *candidate,
                                                 const char *address)
{
	const struct bundled_file *file = bundle_find(&resolver->supplied, candidate->path);
	const struct bundled_file *manifest =
		file && candidate->manifest ? bundle_find(&resolver->supplied, candidate->manifest) : NULL;

	return manifest && names_another_package(resolver, manifest->name, manifest->bytes, address)
	           ? NULL
	           : file;
}

static bool lies_in_another_package(struct resolver *resolver,
                                    const struct path_candidate *candidate, const char *address)
{
	struct error ignored;
	g_autofree char *path =
		candidate->manifest ? locate_beside_model(resolver, candidate->manifest) : NULL;
	g_autoptr(GBytes) manifest = path ? file_read(path, &ignored) : NULL;
	return manifest && names_another_package(resolver, candidate->manifest, manifest, address);
}

/* The package path is tried after the folders around the model, just before the first candidate
 * that leaves out the package's name. */
static char *find_on_disk(struct resolver *resolver, const GPtrArray *candidates, guint index,
                          const char *address)
{
	const struct path_candidate *candidate = candidates->pdata[index];
	const struct path_candidate *next =
		index + 1 < candidates->len ? candidates->pdata[index + 1] : NULL;
	const bool is_address = !candidate->manifest && next && next->manifest;
	g_autofree char *path = locate_beside_model(resolver, candidate->path);

	if (!path)
		return is_address || !address ? locate_in_package(resolver, candidate->path, is_address)
		                              : NULL;
	return lies_in_another_package(resolver, candidate, address) ? NULL : g_steal_pointer(&path);
}

static const struct bundled_file *search(struct resolver *resolver, const char *referrer,
                                         const char *reference, struct error *error)
{
	g_autoptr(GPtrArray) candidates = path_candidates_for(referrer, reference);
	g_autofree char *address = package_path_of(reference);

	for (guint i = 0; i < candidates->len; i++) {
		const struct bundled_file *file = find_in_bundle(resolver, candidates->pdata[i], address);
		if (file)
			return add_found(resolver, file->name, file->bytes, error);
	}
	for (guint i = 0; i < candidates->len; i++) {
		const struct path_candidate *candidate = candidates->pdata[i];
		char *path = find_on_disk(resolver, candidates, i, address);
		if (!path)
			continue;
		g_ptr_array_add(resolver->paths_read, path);
		g_autoptr(GBytes) bytes = file_read(path, error);
		return bytes ? add_found(resolver, candidate->path, bytes, error) : NULL;
	}
	report_missing(resolver, reference, address, error);
	return NULL;
}

const struct bundled_file *resolver_open(struct resolver *resolver, const char *referrer,
                                         const char *reference, struct error *error)
{
	const struct bundled_file *file = search(resolver, referrer, reference, error);
	g_clear_pointer(&resolver->digest, g_free);
	array_append(&resolver->lookups, (struct lookup){g_strdup(referrer), g_strdup(reference),
	                                                 file ? file->name : NULL});
	return file;
}

static void digest_text(GChecksum *digest, const char *text)
{
	g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

const char *resolver_digest(struct resolver *resolver)
{
	if (resolver->digest)
		return resolver->digest;

	g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
	array_for_each(lookup, &resolver->lookups)
		digest_text(digest, lookup->name ?: "");
	for (int i = 1; i < resolver->found.files.count; i++) {
		const struct bundled_file *file = &resolver->found.files.items[i];
		g_autofree char *content = bundled_file_digest(file);

		digest_text(digest, file->name);
		digest_text(digest, content);
	}
	return resolver->digest = g_strdup(g_checksum_get_string(digest));
}
