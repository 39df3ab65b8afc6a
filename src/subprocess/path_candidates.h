/* Where a file that a model refers to may be, now that the model has left its author's machine. */
#pragma once

#include <glib.h>

/* Both paths count from the main file's folder. */
struct guess {
	char *path;
	/* For a package:// address, a guess that leaves out the package's name takes some folder for
	 * the package. This is then that folder's package.xml, which may name another. Else it is NULL.
	 */
	char *manifest;
};

/* Returns an array of guesses, the likeliest first. `referrer` counts from the main file's folder
 * too. The caller frees the array, which owns them. */
GPtrArray *guess_paths(const char *referrer, const char *reference);

/* Returns the NAME/PATH of package://NAME/PATH, which is one of the guesses; or NULL for any other
 * kind of reference. The caller frees it. */
char *guess_package_path(const char *reference);
