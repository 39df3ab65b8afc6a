/* Lists the paths at which a file that a model refers to may be found, once the model has left its
 * author's machine. */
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
