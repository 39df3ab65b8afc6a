#include "engine/load_files.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/spool.h"
#include "config/section.h"
#include "engine/text_check.h"
#include "load/font.h"
#include "load/import.h"
#include "load/memory_tally.h"
#include "load/text/installed_fonts.h"

struct loader {
	struct memory_limits limits;
	struct memory_tally tally;
	GHashTable *by_path; /* The files read so far, so that each is read once. */
	const struct settings *settings;
	struct error *error;
};

struct memory_limits load_limits(const struct settings *settings)
{
	const struct values *assets = settings_values(settings, SECTION_ASSETS);
	return memory_limits_for(assets->memory, assets->max_texture);
}

/* A Radiance file of 8K or 16K is larger than a Pi's memory allows, so it is spooled. It is not
 * mapped itself, because truncating a mapped file would crash its reader. */
static GBytes *read_environment(const char *path, struct error *error)
{
	struct stat status;

	if (stat(path, &status) < 0 || status.st_size <= LIMIT_FILE_BYTES)
		return file_read(path, error);
	if (status.st_size > LIMIT_RADIANCE_BYTES)
		return fail_null(error, ERROR_LIMIT, "%s is past the limit of %d MiB", path,
		                 LIMIT_RADIANCE_BYTES / MIB);
	return spool_read(path, (size_t)status.st_size, error);
}

struct resource *load_own_file(const struct settings *settings, enum file_role role,
                               const char *path, const struct memory_limits *limits,
                               struct error *error)
{
	g_autoptr(GBytes) bytes =
		(role == ROLE_ENVIRONMENT ? read_environment : file_read)(path, error);
	char **folders = settings_values(settings, SECTION_ASSETS)->folders;
	return bytes ? import_file(
					   (struct file_input){file_role_kinds[role], bytes, path, .folders = folders},
					   limits, error)
	             : NULL;
}

/* Returns the font family that `font` names, or NULL if it names a file, which takes precedence. */
static const char *family_of(const struct section *section)
{
	const char *written = section_assignment(section, section_file_key(section, ROLE_FONT))->text;
	const bool is_file = g_file_test(section->values.files[ROLE_FONT].path, G_FILE_TEST_IS_REGULAR);
	return font_may_be_family(written) && !is_file ? written : NULL;
}

static struct resource *load_file(struct loader *loader, const struct section *section,
                                  enum file_role role)
{
	const char *family = role == ROLE_FONT ? family_of(section) : NULL;
	g_autoptr(GBytes) stand_in = family ? font_family_bytes(family) : NULL;
	struct resource *resource =
		family ? import_file((struct file_input){FILE_FONT, stand_in, family}, &loader->limits,
	                         loader->error)
			   : load_own_file(loader->settings, role, section->values.files[role].path,
	                           &loader->limits, loader->error);

	memory_tally_add(&loader->tally, resource);
	loader->limits.taken = loader->tally.bytes;
	return resource;
}

static bool load_section(struct loader *loader, struct section *section)
{
	for (enum file_role role = 0; role < ROLE_COUNT; role++) {
		const char *path = section->values.files[role].path;
		if (!path)
			continue;

		char *key = g_strdup_printf("%u %s", file_role_kinds[role], path);
		section->files[role] = resource_ref(g_hash_table_lookup(loader->by_path, key))
		                           ?: load_file(loader, section, role);
		g_hash_table_insert(loader->by_path, key, section->files[role]);
		if (!section->files[role])
			return section_prefix_error(section, section_file_key(section, role), loader->error);
	}
	return section_check_files(section, loader->error);
}

struct settings *load_settings(const struct source *source, const struct settings *replaced,
                               struct error *error)
{
	struct settings *settings = source_read(source, replaced, error);
	if (!settings)
		return NULL;

	g_autoptr(GHashTable) by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct loader loader = {load_limits(settings), .by_path = by_path, .settings = settings,
	                        .error = error};
	bool ok = true;

	/* A reload finds the fonts that have been installed since. */
	if (replaced && installed_fonts_are_listed())
		installed_fonts_list();
	array_for_each(section, &settings->sections)
		ok = ok && load_section(&loader, *section);
	memory_tally_finish(&loader.tally);
	if (!ok) {
		settings_destroy(settings);
		return NULL;
	}
	array_for_each(section, &settings->sections)
		g_free(text_check(*section));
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
	return fail_null(
		error, ERROR_FORBIDDEN,
		"no file '%.200s' beneath the config's folder or its [assets] folders. Any other "
		"must be sent as bytes, which ringctl does if it finds the file",
		path);
}
