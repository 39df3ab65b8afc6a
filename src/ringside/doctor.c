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
#include "output/gpu.h"
#include "output/kms/card.h"
#include "ringside/doctor_board.h"
#include "ringside/doctor_report.h"
#include "ringside/doctor_system.h"
#include "subprocess/run_importer.h"

/* This is the name of both the service's user and its group. */
#define SERVICE_ACCOUNT "ringside"

struct doctor {
	struct account *service; /* The service's account, or NULL if it is not installed. */
	GHashTable *paths_seen;
	GHashTable *drivers; /* The names of the cards' drivers. */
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

/* The kernel sorts modes by size, and those of one size by refresh rate. */
static char *list_modes(const drmModeConnector *connector)
{
	GString *list = g_string_new(NULL);
	for (int i = 0; i < connector->count_modes; i++) {
		const drmModeModeInfo *mode = &connector->modes[i];
		if (i == 0 || !size_equal(mode_size(mode), mode_size(mode - 1)))
			g_string_append_printf(list, "%s%dx%d@%.4g", i ? " " : "", mode->hdisplay,
			                       mode->vdisplay, mode_refresh(mode));
	}
	return g_string_free(list, false);
}

static const char *state_name(drmModeConnection state)
{
	if (state == DRM_MODE_CONNECTED)
		return "connected";
	return state == DRM_MODE_DISCONNECTED ? "disconnected" : "unknown";
}

static void list_connectors(int fd, const drmModeRes *resources)
{
	for (int i = 0; i < resources->count_connectors; i++) {
		g_autoptr(drmModeConnector) connector = drmModeGetConnector(fd, resources->connectors[i]);
		if (!connector || connector->connector_type == DRM_MODE_CONNECTOR_WRITEBACK)
			continue;

		g_autofree char *modes = list_modes(connector);
		char name[CONNECTOR_NAME_SIZE];
		kms_connector_name(connector, name);
		fact("%s: %s%s%s", name, state_name(connector->connection), *modes ? ", " : "", modes);
	}
}

static void check_other_master(struct doctor *doctor, const char *path, bool has_screen)
{
	g_autofree char *users = processes_using(path);

	if (!*users) {
		fact("master: another user's program; run this with sudo to see which");
		return;
	}
	fact("master: %s%s", strchr(users, ',') ? "one of " : "", users);
	if (has_screen && !strstr(users, "ringside (")) {
		problem(doctor, "another program has the display, and Ringside waits until it leaves");
		cure("stop it; for a desktop, sudo systemctl set-default multi-user.target and reboot");
	}
}

static void check_picture(struct doctor *doctor, const struct card *card, struct size wanted)
{
	const struct route *route = &card->route;
	const struct size size = size_turned(route->buffer, route->quarter_turns);

	fact("picture: %dx%d at %.4g Hz on %s", size.width, size.height, mode_refresh(&route->mode),
	     route->name);
	if (wanted.width && !size_equal(wanted, size)) {
		problem(doctor, "the screen has no mode of the configured size");
		cure("set [display] size to auto, or to one of the modes above");
	}

	struct error error;
	struct gpu *gpu = gpu_create(card->fd, &error);
	if (!gpu) {
		problem(doctor, "%s", error.message);
		cure("sudo apt install libegl-mesa0 libgl1-mesa-dri");
		return;
	}
	fact("renderer: %s", gpu->name);
	if (gpu_is_software(gpu)) {
		problem(doctor, "the screen is drawn in software, which is slow");
		cure("on a Pi, put dtoverlay=vc4-kms-v3d in config.txt and reboot; elsewhere, install "
		     "Mesa's driver for the GPU, if there is one");
	}
	gpu_destroy(gpu);
}

/* Returns whether the card has a screen. It changes no picture, and is the DRM master of a free
 * card only while it probes the connectors. */
static bool check_card(struct doctor *doctor, struct card *card,
                       const struct display_options *options)
{
	struct error unused;
	const bool is_free = drmIsMaster(card->fd);
	const bool has_screen = card_route(card, options, &unused);
	drmDropMaster(card->fd);

	g_autoptr(drmModeRes) resources = drmModeGetResources(card->fd);
	drmVersion *version = drmGetVersion(card->fd);
	char *driver = g_strdup(version ? version->name : "no DRM driver");
	drmFreeVersion(version);
	g_hash_table_add(doctor->drivers, driver);

	if (!resources || resources->count_connectors == 0) {
		fact("driver: %s, with no connector for a screen", driver);
		return false;
	}
	fact("driver: %s, with %s modesetting", driver, card_is_atomic(card) ? "atomic" : "legacy");
	list_connectors(card->fd, resources);
	if (is_free)
		fact("master: nobody");
	else
		check_other_master(doctor, card->path, has_screen);
	if (has_screen)
		check_picture(doctor, card, options->size);
	return has_screen;
}

static void report_failed_open(struct doctor *doctor, int cause)
{
	problem(doctor, "cannot open it: %s", g_strerror(cause));
	cure("%s", cause == EACCES ? "see the groups below, or run this with sudo"
	                           : "see what `sudo dmesg` says of its driver");
}

static void check_cards(struct doctor *doctor, const struct display_options *options)
{
	g_auto(GStrv) paths = glob_paths(KMS_CARDS);
	struct screens *screens = screens_create(NULL, NULL, NULL);
	bool may_have_screen = false;

	for (char **path = paths; *path; path++) {
		doctor_say("Card ", "%s", *path);
		struct card *card = card_open(*path, screens);
		if (!card)
			report_failed_open(doctor, errno);
		if (!card || check_card(doctor, card, options))
			may_have_screen |= card_is_allowed(*path, options);
		card_destroy(card);
	}
	screens_destroy(screens);
	if (may_have_screen && options->output == OUTPUT_KMS)
		return;

	puts("Screen");
	if (options->output == OUTPUT_HEADLESS) {
		fact("none is used, as [display] output is headless");
	} else if (!*paths) {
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

bool doctor_run(const struct source *source, struct error *error)
{
	struct doctor doctor = {
		.service = account_find(SERVICE_ACCOUNT),
		.paths_seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.drivers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	struct settings *settings = check_config(&doctor, source);

	check_cards(&doctor, &settings_values(settings, SECTION_DISPLAY)->display);
	doctor.problems += doctor_check_board(doctor.drivers);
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
