/* Queries the system for `ringside doctor`: who may use a file, and which processes have it
 * open. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct account {
	uid_t uid;
	int group_count;
	gid_t groups[];
};

/* Returns a user with the groups that its next login would have, or NULL if there is none. The
 * caller frees it. */
struct account *account_find(const char *name);

/* Tests a file's permission bits for a mask of R_OK, W_OK and X_OK. A missing file passes. */
bool account_may(const struct account *account, const char *path, int access);

/* Returns the shortest prefix of an absolute path that keeps the account from reading it, or NULL.
 * The caller frees it. */
char *account_denied_prefix(const struct account *account, const char *path);

/* Returns the name of a file's group, or else its number. The caller frees it. */
char *file_group(const char *path);

/* Lists the other processes that have an absolute path open, as "name (pid)" with commas between.
 * The string is empty if none can be seen. The caller frees it. */
char *processes_using(const char *path);
