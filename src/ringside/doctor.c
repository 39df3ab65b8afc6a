/* Implements `ringside doctor`, which checks the config, DRM devices, screens, board and groups to
 * find why there is no picture, and suggests a cure for each problem. */
#include "ringside/doctor.h"

#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "daemon/daemon.h"
#include "install_paths.h"
#include "output/kms/card.h"
#include "ringside/subcommands.h"
#include "subprocess/run_importer.h"

/* This is the name of both the service's user and its group. */
#define SERVICE_ACCOUNT "ringside"

struct account {
	uid_t uid;
	int group_count;
	gid_t groups[];
};

void doctor_say(const char *lead, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *line = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	text_make_printable(line);
	printf("%s%s\n", lead, line);
}

/* Returns a user with the groups that its next login would have, or NULL if there is none. */
static struct account *account_find(const char *name)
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

/* Tests a file's permission bits for a mask of R_OK, W_OK and X_OK. A missing file passes. */
static bool account_may(const struct account *account, const char *path, int access)
{
	struct stat status;
	if (account->uid == 0 || stat(path, &status) < 0)
		return true;

	const int shift = status.st_uid == account->uid              ? 6
	                  : account_in_group(account, status.st_gid) ? 3
	                                                             : 0;
	return ((int)(status.st_mode >> shift) & access) == access;
}

/* Returns the shortest prefix of an absolute path that the account cannot read, or NULL. */
static char *account_denied_prefix(const struct account *account, const char *path)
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

/* Returns the name of a file's group, or else its number. */
static char *file_group(const char *path)
{
	struct stat status = {0};
	const struct group *group = stat(path, &status) == 0 ? getgrgid(status.st_gid) : NULL;
	return group ? g_strdup(group->gr_name) : g_strdup_printf("%u", status.st_gid);
}

/* Returns the folder above `path` that ProtectHome= or PrivateTmp= hides from the service, or
 * NULL. */
static const char *hiding_folder(const char *path)
{
	static const char *const hidden[] = {"/home/", "/root/", "/run/user/", "/tmp/", "/var/tmp/"};
	g_autofree char *closed = g_strconcat(path, "/", NULL);

	for (int i = 0; i < COUNT_OF(hidden); i++)
		if (g_str_has_prefix(closed, hidden[i]))
			return hidden[i];
	return NULL;
}

/* Checks that the service can read a path, and both ends of a symlink. Returns whether the path
 * exists and was not checked before. */
static bool check_path(struct doctor *doctor, const char *given)
{
	g_autofree char *path = g_canonicalize_filename(given, NULL);
	g_autofree char *real = realpath(given, NULL);
	if (!real || !g_hash_table_add(doctor->paths_seen, g_strdup(path)))
		return false;

	const char *hidden = hiding_folder(real) ?: hiding_folder(path);
	g_autofree char *denied = doctor->service ? account_denied_prefix(doctor->service, real) : NULL;
	if (hidden) {
		problem(doctor, "the service cannot read %s: its sandbox hides %s", path, hidden);
		cure("copy it to " CONFIG_FOLDER ", and name the copy");
	} else if (denied) {
		problem(doctor, "the service cannot read %s: %s is closed to it", path, denied);
		cure("sudo chmod o+rX '%s'", denied);
	}
	return true;
}

/* A model that cannot be imported is reported with the config. */
static void check_referred_files(struct doctor *doctor, const char *path)
{
	struct error ignored;
	g_autoptr(GBytes) bytes = file_read(path, &ignored);
	if (!bytes)
		return;

	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	struct resolver resolver;
	if (resolver_init(&resolver, bytes, path, NULL, &ignored))
		importer_gather(&resolver, warnings, &ignored);
	for (guint i = 0; i < resolver.paths_read->len; i++)
		check_path(doctor, resolver.paths_read->pdata[i]);
	resolver_finish(&resolver);
}

/* A built-in scene is the origin of its sections, but no file. */
static void check_origin(struct doctor *doctor, struct origin origin)
{
	if (origin.file && origin.folder && origin.line > 0)
		check_path(doctor, origin.file);
}

static void check_paths(struct doctor *doctor, const struct settings *settings)
{
	array_for_each(section, &settings->sections) {
		const struct values *values = &(*section)->values;

		check_origin(doctor, (*section)->origin);
		array_for_each(assignment, &(*section)->assignments)
			check_origin(doctor, assignment->origin);
		for (enum file_role role = 0; role < ROLE_COUNT; role++) {
			/* If the model itself has a problem, its cure also covers the files that it refers
			 * to. */
			const int before = doctor->problems;
			if (values->files[role].path && check_path(doctor, values->files[role].path) &&
			    role == ROLE_MODEL && doctor->problems == before)
				check_referred_files(doctor, values->files[role].path);
		}
		for (char **folder = values->folders; folder && *folder; folder++)
			check_path(doctor, *folder);
	}
}

/* Returns the settings, or the defaults if they cannot be read. */
static struct settings *check_config(struct doctor *doctor, const struct source *source)
{
	struct error error;
	struct settings *settings = source_read(source, NULL, &error);
	struct engine *engine = settings ? engine_create(source, &error) : NULL;

	doctor_say("Config ", "%s", source_config(source));
	if (engine && daemon_check_shaders(engine, &error)) {
		fact("loads, with %d nodes", engine->world->scene.nodes.count);
	} else {
		problem(doctor, "%s", error.message);
		cure("correct it until `ringside check` passes");
	}
	engine_destroy(engine);

	if (settings && settings->folder)
		check_path(doctor, source_config(source));
	if (settings)
		check_paths(doctor, settings);
	return settings ?: settings_create();
}

static void check_node_access(struct doctor *doctor, const char *node)
{
	g_autofree char *group = file_group(node);

	if (doctor->service && !account_may(doctor->service, node, R_OK | W_OK)) {
		problem(doctor, "the service is not in the group %s, which %s needs", group, node);
		cure("sudo usermod -aG %s " SERVICE_ACCOUNT " && sudo systemctl restart ringside", group);
	}
	if (access(node, R_OK | W_OK) < 0) {
		problem(doctor, "you are not in the group %s, which %s needs", group, node);
		cure("sudo usermod -aG %s %s, and log in again", group, g_get_user_name());
	}
}

static void check_groups(struct doctor *doctor)
{
	g_auto(GStrv) nodes = glob_paths(DRM_DIR_NAME "/[cr]*[0-9]");
	const int problems_before = doctor->problems;

	puts("Groups");
	for (char **node = nodes; *node; node++)
		check_node_access(doctor, *node);

	const struct group *clients = getgrnam(SERVICE_ACCOUNT);
	if (clients && geteuid() != 0 && !group_member(clients->gr_gid)) {
		problem(doctor, "you are not in the group " SERVICE_ACCOUNT ", which ringctl needs");
		cure("sudo usermod -aG " SERVICE_ACCOUNT " %s, and log in again", g_get_user_name());
	}
	if (doctor->problems == problems_before)
		fact("none is missing%s", doctor->service ? "" : "; the service is not installed");
}

bool run_doctor(const struct command_line *options, struct error *error)
{
	struct doctor doctor = {
		.service = account_find(SERVICE_ACCOUNT),
		.paths_seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.drivers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	struct settings *settings = check_config(&doctor, &options->source);

	doctor_check_cards(&doctor, &settings_values(settings, SECTION_DISPLAY)->display);
	doctor_check_board(&doctor);
	check_groups(&doctor);
	if (doctor.problems == 0)
		puts("No problems found");
	fflush(stdout);

	settings_destroy(settings);
	g_hash_table_unref(doctor.paths_seen);
	g_hash_table_unref(doctor.drivers);
	g_free(doctor.service);
	return doctor.problems == 0 || fail(error, ERROR_SYSTEM, "found %d problem%s", doctor.problems,
	                                    doctor.problems == 1 ? "" : "s");
}
