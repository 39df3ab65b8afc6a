#include "subprocess/asset_search_paths.h"

#include <stdbool.h>
#include <string.h>

enum {
	PACKAGE_DEPTH = 5, /* How many folders above a robot's file its package may begin. */
	LONGEST_TAIL = 4,  /* How many trailing folders of the author's path are tried. */
};

/* Returns the path without "." parts, and without each ".." that follows a folder. */
static char *simplified(const char *path)
{
	g_auto(GStrv) parts = g_strsplit(path, "/", -1);
	g_autoptr(GPtrArray) kept = g_ptr_array_new();

	for (char **part = parts; *part; part++) {
		if (!strcmp(*part, "..") && kept->len && strcmp(kept->pdata[kept->len - 1], "..") != 0)
			g_ptr_array_remove_index(kept, kept->len - 1);
		else if (**part && strcmp(*part, ".") != 0)
			g_ptr_array_add(kept, *part);
	}
	g_ptr_array_add(kept, NULL);
	g_autofree char *joined = g_strjoinv("/", (char **)kept->pdata);
	return g_strconcat(*path == '/' ? "/" : "", joined, NULL);
}

static void candidate_destroy(void *data)
{
	struct path_candidate *candidate = data;
	g_free(candidate->path);
	g_free(candidate->manifest);
	g_free(candidate);
}

static char *joined(const char *folder, const char *between, const char *rest)
{
	g_autofree char *path = g_build_filename(folder, between, rest, NULL);
	return simplified(path);
}

static void add(GPtrArray *candidates, const char *folder, const char *between, const char *rest,
                bool stands_for_package)
{
	struct path_candidate *candidate = g_new(struct path_candidate, 1);
	*candidate =
		(struct path_candidate){joined(folder, between, rest),
	                            stands_for_package ? joined(folder, between, "package.xml") : NULL};
	g_ptr_array_add(candidates, candidate);
}

static void add_upwards(GPtrArray *candidates, const char *folder, const char *rest,
                        bool stands_for_package)
{
	g_autoptr(GString) up = g_string_new("");
	for (int depth = 0; depth <= PACKAGE_DEPTH; depth++, g_string_append(up, "../"))
		add(candidates, folder, up->str, rest, stands_for_package);
}

/* The package's folder may have been renamed, as by a download, or lie beside the referrer's.
 * NAME/PATH under the main file's folder is tried before a renamed folder, because the resolver
 * maps a package that is installed elsewhere to that path. */
static void add_package(GPtrArray *candidates, const char *folder, const char *path)
{
	const char *within = strchr(path, '/');

	add_upwards(candidates, folder, path, false);
	add(candidates, "", "", path, false);
	if (within)
		add_upwards(candidates, folder, within, true);
}

static void add_tails(GPtrArray *candidates, const char *folder, const char *path, bool is_packaged)
{
	int left = 0;
	for (const char *at = path; *at; at++)
		left += *at == '/';
	for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
		if (--left <= LONGEST_TAIL)
			add(candidates, folder, "", slash, is_packaged);
}

/* Returns the prefix's length, or 0 if the text does not begin with it. */
static size_t prefix_length(const char *text, const char *prefix)
{
	return g_ascii_strncasecmp(text, prefix, strlen(prefix)) ? 0 : strlen(prefix);
}

char *package_path_of(const char *reference)
{
	g_autofree char *spelled = g_strdelimit(g_strdup(reference), "\\", '/');
	const size_t scheme = prefix_length(spelled, "package://") + prefix_length(spelled, "model://");
	return scheme ? simplified(spelled + scheme + strspn(spelled + scheme, "/")) : NULL;
}

GPtrArray *path_candidates_for(const char *referrer, const char *reference)
{
	GPtrArray *candidates = g_ptr_array_new_with_free_func(candidate_destroy);
	g_autofree char *folder = g_path_get_dirname(referrer);
	g_autofree char *spelled = g_strdelimit(g_strdup(reference), "\\", '/');
	g_autofree char *name = g_path_get_basename(spelled);
	g_autofree char *texture = g_build_filename("textures", name, NULL);
	g_autofree char *packaged = package_path_of(reference);
	const char *path = packaged ?: spelled + prefix_length(spelled, "file://");

	if (packaged)
		add_package(candidates, folder, path);
	else
		add(candidates, g_path_is_absolute(path) ? "" : folder, "", path, false);
	add_tails(candidates, folder, path, packaged);
	add(candidates, folder, "", texture, packaged);
	add(candidates, folder, "..", texture, packaged);
	return candidates;
}
