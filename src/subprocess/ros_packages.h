/* Finds the folders of ROS packages, for package:// addresses. */
#pragma once

#include <glib.h>

/* Returns the folders that are searched: those of ROS_PACKAGE_PATH, the `share` of each prefix in
 * AMENT_PREFIX_PATH, and `folders`. The first two kinds must lie beneath `allowed_roots`, if it is
 * given. Both arguments may be NULL. The caller frees the list. */
char **package_roots(char *const *folders, char *const *allowed_roots);

/* Returns the name that the bytes of a package.xml give, or NULL. The caller frees it. */
char *package_name(GBytes *manifest);

/* Returns the folder of a package, which is one of the roots or lies below one; or NULL. It reads
 * no file outside `allowed_roots`, unless that is NULL. The caller frees the path. */
char *package_find(const char *name, char *const *roots, char *const *allowed_roots);
