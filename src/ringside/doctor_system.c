#include "ringside/doctor_system.h"

#include <grp.h>
#include <pwd.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

struct account *account_find(const char *name)
{
	const struct passwd *entry = getpwnam(name);
	if (!entry)
		return NULL;

	const gid_t own_group = entry->pw_gid;
	struct account *account = g_new(struct account, 1);
	*account = (struct account){entry->pw_uid};
	while (getgrouplist(name, own_group, account->groups, &account->group_count) < 0)
		account = g_realloc(account, sizeof(*account) + account->group_count * sizeof(gid_t));
	return account;
}

static bool account_in_group(const struct account *account, gid_t group)
{
	for (int i = 0; i < account->group_count; i++)
		if (account->groups[i] == group)
			return true;
	return false;
}

bool account_may(const struct account *account, const char *path, int access)
{
	struct stat status;
	if (account->uid == 0 || stat(path, &status) < 0)
		return true;

	const int shift = status.st_uid == account->uid              ? 6
	                  : account_in_group(account, status.st_gid) ? 3
	                                                             : 0;
	return ((int)(status.st_mode >> shift) & access) == access;
}

char *account_denied_prefix(const struct account *account, const char *path)
{
	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		char *folder = g_strndup(path, slash - path);
		if (!account_may(account, folder, X_OK))
			return folder;
		g_free(folder);
	}
	const int access = g_file_test(path, G_FILE_TEST_IS_DIR) ? X_OK : R_OK;
	return account_may(account, path, access) ? NULL : g_strdup(path);
}

char *file_group(const char *path)
{
	struct stat status = {0};
	const struct group *group = stat(path, &status) == 0 ? getgrgid(status.st_gid) : NULL;
	return group ? g_strdup(group->gr_name) : g_strdup_printf("%u", status.st_gid);
}

/* A descriptor from another mount namespace may have only the end of its path right. */
static bool leads_to(const char *link, const char *path)
{
	g_autofree char *target = g_file_read_link(link, NULL);
	struct stat held, wanted;

	return target && g_str_has_suffix(target, strrchr(path, '/')) && stat(link, &held) == 0 &&
	       stat(path, &wanted) == 0 && held.st_dev == wanted.st_dev && held.st_ino == wanted.st_ino;
}

static bool has_open(const char *pid, const char *path)
{
	g_autofree char *folder = g_build_filename("/proc", pid, "fd", NULL);
	g_autoptr(GDir) descriptors = g_dir_open(folder, 0, NULL);

	for (const char *number; descriptors && (number = g_dir_read_name(descriptors));) {
		g_autofree char *link = g_build_filename(folder, number, NULL);
		if (leads_to(link, path))
			return true;
	}
	return false;
}

char *processes_using(const char *path)
{
	g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
	GString *list = g_string_new(NULL);

	for (const char *pid; processes && (pid = g_dir_read_name(processes));) {
		g_autofree char *name_file = g_build_filename("/proc", pid, "comm", NULL);
		g_autofree char *name = NULL;
		const int64_t number = g_ascii_strtoll(pid, NULL, 10);

		/* PID 1 only keeps descriptors on behalf of its services. */
		if (number > 1 && number != getpid() && has_open(pid, path) &&
		    g_file_get_contents(name_file, &name, NULL, NULL))
			g_string_append_printf(list, "%s%s (%s)", list->len ? ", " : "", g_strchomp(name), pid);
	}
	text_make_printable(list->str);
	return g_string_free(list, false);
}
