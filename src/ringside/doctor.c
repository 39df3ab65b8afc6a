#include "ringside/doctor.h"

#include <errno.h>
#include <grp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "daemon/daemon.h"
#include "engine/engine.h"
#include "install_paths.h"
#include "output/kms/inventory.h"
#include "ringside/doctor_board.h"
#include "ringside/doctor_report.h"
#include "ringside/doctor_system.h"
#include "subprocess/run_importer.h"

/* This is the name of both the service's user and its group. */
#define SERVICE_ACCOUNT "ringside"

struct doctor {
	struct account *service; /* The service's account, or NULL if it is not installed. */
	GHashTable *paths_seen;
	int problems;
};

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
	g_autofree char *obstacle = doctor->service ? account_obstacle(doctor->service, real) : NULL;
	if (hidden) {
		problem(doctor, "the service cannot read %s: its sandbox hides %s", path, hidden);
		cure("copy it to " CONFIG_FOLDER ", and name the copy");
	} else if (obstacle) {
		problem(doctor, "the service cannot read %s: %s is closed to it", path, obstacle);
		cure("sudo chmod o+rX '%s'", obstacle);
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
		child_gather(&resolver, warnings, &ignored);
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
		for (int kind = 0; kind < FILE_KIND_COUNT; kind++) {
			/* If the model itself has a problem, its cure also covers the files that it refers
			 * to. */
			const int before = doctor->problems;
			if (values->paths[kind] && check_path(doctor, values->paths[kind]) &&
			    kind == FILE_MODEL && doctor->problems == before)
				check_referred_files(doctor, values->paths[kind]);
		}
		for (char **folder = values->folders; folder && *folder; folder++)
			check_path(doctor, *folder);
	}
}

/* Returns the settings, or the defaults if they cannot be read. */
static struct settings *check_config(struct doctor *doctor, const struct source *source)
{
	struct error error;
	struct settings *settings = source_read(source, &error);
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

static void check_master(struct doctor *doctor, const struct card_entry *card)
{
	g_autofree char *holders = card->taken ? processes_holding(card->path) : NULL;

	if (!holders) {
		fact("master: nobody");
	} else if (!*holders) {
		fact("master: another user's program; run this with sudo to see which");
	} else {
		fact("master: %s%s", strchr(holders, ',') ? "one of " : "", holders);
		if (card->choice && !strstr(holders, "ringside (")) {
			problem(doctor, "another program has the display, and Ringside waits until it leaves");
			cure("stop it; for a desktop, sudo systemctl set-default multi-user.target and reboot");
		}
	}
}

static void check_picture(struct doctor *doctor, const struct card_entry *card)
{
	fact("picture: %s", card->choice);
	if (card->lacks_size) {
		problem(doctor, "the screen has no mode of the configured size");
		cure("set [display] size to auto, or to one of the modes above");
	}
	if (!card->renderer) {
		problem(doctor, "%s", card->renderer_failure.message);
		cure("sudo apt install libegl-mesa0 libgl1-mesa-dri");
		return;
	}
	fact("renderer: %s", card->renderer);
	if (card->software) {
		problem(doctor, "the screen is drawn in software, which is slow");
		cure("on a Pi, put dtoverlay=vc4-kms-v3d in config.txt and reboot; elsewhere, install "
		     "Mesa's driver for the GPU, if there is one");
	}
}

static void check_card(struct doctor *doctor, const struct card_entry *card)
{
	doctor_say("Card ", "%s", card->path);
	if (card->open_failure) {
		problem(doctor, "cannot open it: %s", g_strerror(card->open_failure));
		cure("%s", card->open_failure == EACCES ? "see the groups below, or run this with sudo"
		                                        : "see what `sudo dmesg` says of its driver");
		return;
	}
	if (card->connectors.count == 0) {
		fact("driver: %s, with no connector for a screen", card->driver);
		return;
	}
	fact("driver: %s, with %s modesetting", card->driver, card->atomic ? "atomic" : "legacy");
	array_for_each(connector, &card->connectors)
		fact("%s: %s%s%s", connector->name, connector->state, *connector->modes ? ", " : "",
		     connector->modes);
	check_master(doctor, card);
	if (card->choice)
		check_picture(doctor, card);
}

static bool is_allowed(const struct card_entry *card, const struct display_options *options)
{
	g_autofree char *wanted = options->device ? realpath(options->device, NULL) : NULL;
	return !options->device || !g_strcmp0(wanted, card->path);
}

static void check_cards(struct doctor *doctor, const GPtrArray *cards,
                        const struct display_options *options)
{
	bool may_have_screen = false;

	for (unsigned i = 0; i < cards->len; i++) {
		const struct card_entry *card = cards->pdata[i];
		check_card(doctor, card);
		may_have_screen |= (card->choice || card->open_failure) && is_allowed(card, options);
	}
	if (may_have_screen && options->output == OUTPUT_KMS)
		return;

	puts("Screen");
	if (options->output == OUTPUT_HEADLESS) {
		fact("none is used, as [display] output is headless");
	} else if (cards->len == 0) {
		problem(doctor, "there is no display device in /dev/dri");
		cure("on a Pi, put dtoverlay=vc4-kms-v3d in config.txt and reboot; with no screen, set "
		     "[display] output = headless");
	} else if (options->device || options->connector) {
		problem(doctor, "no screen is connected where [display] device and connector say");
		cure("set them to auto, or to a card and a connector above");
	} else {
		problem(doctor, "no screen is connected");
		cure("plug one in and switch it on; for one that is never detected, add "
		     "video=HDMI-A-1:1920x1080@60D to the kernel's command line");
	}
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
	g_auto(GStrv) nodes = inventory_nodes();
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

bool doctor_run(const struct source *source, struct error *error)
{
	struct doctor doctor = {
		.service = account_find(SERVICE_ACCOUNT),
		.paths_seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	struct settings *settings = check_config(&doctor, source);
	const struct display_options *options = &settings_values(settings, SECTION_DISPLAY)->display;
	g_autoptr(GPtrArray) cards = inventory_take(options);

	check_cards(&doctor, cards, options);
	doctor.problems += doctor_check_board(cards);
	check_groups(&doctor);
	if (doctor.problems == 0)
		puts("No problems found");
	fflush(stdout);

	settings_destroy(settings);
	g_hash_table_unref(doctor.paths_seen);
	account_destroy(doctor.service);
	return doctor.problems == 0 || fail(error, ERROR_SYSTEM, "found %d problem%s", doctor.problems,
	                                    doctor.problems == 1 ? "" : "s");
}
