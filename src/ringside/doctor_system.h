/* What the doctor asks of the system: who may use a file, and who has it open. */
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

/* With the groups that its next login would have. NULL if there is no such user. */
struct account *account_find(const char *name);
void account_destroy(struct account *account);

bool account_in_group(const struct account *account, gid_t group);

/* By the permission bits, for a mask of R_OK, W_OK and X_OK. True of a missing file. */
bool account_may(const struct account *account, const char *path, int access);

/* The first part of an absolute path that keeps the account from reading it, to free; or NULL. */
char *account_obstacle(const struct account *account, const char *path);

/* The name of a file's group, or else its number. The caller frees it. */
char *file_group(const char *path);

/* Of an absolute path. Each as "name (pid)", with commas; empty if none can be seen. The caller
 * frees it. */
char *processes_holding(const char *path);
