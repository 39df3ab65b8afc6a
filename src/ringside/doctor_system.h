/* Queries the system for `ringside doctor`: who may use a file, and which processes have it
 * open. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct account {
	char *name;
	uid_t uid;
	gid_t *groups;
	int group_count;
};

/* Returns a user with the groups that its next login would have, or NULL if there is none. */
struct account *account_find(const char *name);
void account_destroy(struct account *account);

bool account_in_group(const struct account *account, gid_t group);

/* Tests a file's permission bits for a mask of R_OK, W_OK and X_OK. A missing file passes. */
bool account_may(const struct account *account, const char *path, int access);

/* Returns the shortest prefix of an absolute path that keeps the account from reading it, or NULL.
 * The caller frees it. */
char *account_obstacle(const struct account *account, const char *path);

/* Returns the name of a file's group, or else its number. The caller frees it. */
char *file_group(const char *path);

/* Lists the processes that have an absolute path open, as "name (pid)" with commas between. The
 * string is empty if none can be seen. The caller frees it. */
char *processes_holding(const char *path);
