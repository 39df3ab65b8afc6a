/* Lists the paths at which a file that a model refers to may be found, once the model has left its
 * author's machine, and finds ROS packages. */
#pragma once

#include <glib.h>

/* Both paths are relative to the main file's folder. */
struct path_candidate {
	char *path;
	/* A candidate that omits the NAME of a package:// address assumes that some folder is the
	 * package. This is that folder's package.xml, which may name another. It is otherwise NULL. */
	char *manifest;
};

/* Returns the candidates, the likeliest first. `referrer` is relative to the main file's folder.
 * The caller frees the array, which owns the candidates. */
GPtrArray *path_candidates_for(const char *referrer, const char *reference);

/* Returns the NAME/PATH of package://NAME/PATH, which is one of the candidates; or NULL for any
 * other kind of reference. The caller frees it. */
char *package_path_of(const char *reference);

/* Returns the folders that are searched: those of ROS_PACKAGE_PATH, the `share` of each prefix in
 * AMENT_PREFIX_PATH, and `folders`. The first two kinds must lie beneath `allowed_roots`, if it is
 * given. Both arguments may be NULL. The caller frees the list. */
char **package_roots(char *const *folders, char *const *allowed_roots);

/* Returns the name that the bytes of a package.xml give, or NULL. The caller frees it. */
char *package_name(GBytes *manifest);

/* Returns the folder of a package, which is one of the roots or lies below one; or NULL. It reads
 * no file outside `allowed_roots`, unless that is NULL. The caller frees the path. */
char *package_find(const char *name, char *const *roots, char *const *allowed_roots);
