/* Finds the folders of ROS packages, for package:// addresses. */
#include "subprocess/asset_search_paths.h"

#include <stdbool.h>
#include <string.h>

#include "base/file.h"

/* A root may be a whole home folder, and links may form loops. */
enum { DEEPEST_PACKAGE = 5, MOST_FOLDERS = 10000 };

static bool is_allowed(const char *path, char *const *allowed_roots)
{
	g_autofree char *real_path = allowed_roots ? file_beneath(path, allowed_roots) : NULL;
	return !allowed_roots || real_path;
}

static void add_variable(GStrvBuilder *roots, const char *variable, const char *subfolder,
                         char *const *allowed_roots)
{
	g_auto(GStrv) entries = g_strsplit(g_getenv(variable) ?: "", ":", -1);

	for (char **entry = entries; *entry; entry++) {
		g_autofree char *root = g_build_filename(*entry, subfolder, NULL);
		if (**entry && is_allowed(root, allowed_roots))
			g_strv_builder_add(roots, root);
	}
}

char **package_roots(char *const *folders, char *const *allowed_roots)
{
	g_autoptr(GStrvBuilder) roots = g_strv_builder_new();

	add_variable(roots, "ROS_PACKAGE_PATH", NULL, allowed_roots);
	add_variable(roots, "AMENT_PREFIX_PATH", "share", allowed_roots);
	if (folders)
		g_strv_builder_addv(roots, (const char **)folders);
	return g_strv_builder_end(roots);
}

char *package_name(GBytes *manifest)
{
	size_t size = 0;
	const char *text = g_bytes_get_data(manifest, &size);
	const char *tag = size ? g_strstr_len(text, (gssize)size, "<name>") : NULL;
	if (!tag)
		return NULL;

	const char *name = tag + strlen("<name>"), *end = memchr(name, '<', text + size - name);
	return end ? g_strstrip(g_strndup(name, end - name)) : NULL;
}

/* Returns the name in a folder's package.xml, or NULL if it has none. */
static char *declared_name(const char *folder, char *const *allowed_roots)
{
	g_autofree char *path = g_build_filename(folder, "package.xml", NULL);
	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !is_allowed(path, allowed_roots))
		return NULL;

	struct error ignored;
	g_autoptr(GBytes) bytes = file_read(path, &ignored);
	return bytes ? package_name(bytes) : NULL;
}

static int by_path(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void add_subfolders(GPtrArray *folders, const char *folder, int *room)
{
	g_autoptr(GDir) entries = *room > 0 ? g_dir_open(folder, 0, NULL) : NULL;

	for (const char *entry; entries && *room > 0 && (entry = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(folder, entry, NULL);
		if (*entry != '.' && g_file_test(path, G_FILE_TEST_IS_DIR)) {
			g_ptr_array_add(folders, g_steal_pointer(&path));
			--*room;
		}
	}
}

/* The search is breadth first, and does not enter other packages. A package.xml outranks a folder's
 * name, because a repository is often named after one of the packages in it. */
static char *search_root(const char *name, const char *root, char *const *allowed_roots)
{
	g_autoptr(GPtrArray) level = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *namesake = NULL;
	int room = MOST_FOLDERS;

	g_ptr_array_add(level, g_canonicalize_filename(root, NULL));
	for (int depth = 0; level->len; depth++) {
		g_autoptr(GPtrArray) folders = level;
		level = g_ptr_array_new_with_free_func(g_free);
		g_ptr_array_sort(folders, by_path);

		for (guint i = 0; i < folders->len; i++) {
			const char *folder = folders->pdata[i];
			g_autofree char *declared = declared_name(folder, allowed_roots);
			if (!g_strcmp0(declared, name))
				return g_strdup(folder);
			if (!namesake && g_str_equal(strrchr(folder, '/') + 1, name))
				namesake = g_strdup(folder);
			if (!declared && depth < DEEPEST_PACKAGE)
				add_subfolders(level, folder, &room);
		}
	}
	return g_steal_pointer(&namesake);
}

char *package_find(const char *name, char *const *roots, char *const *allowed_roots)
{
	char *folder = NULL;
	for (char *const *root = roots; *root && !folder; root++)
		folder = search_root(name, *root, allowed_roots);
	return folder;
}
