/* Checks the DRM cards, their screens and who holds them, for `ringside doctor`. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "output/gpu.h"
#include "output/kms/card.h"
#include "ringside/doctor.h"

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

/* Lists the other processes that have an absolute path open, as "name (pid)" with commas between.
 * The string is empty if none can be seen. */
static char *processes_using(const char *path)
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

void doctor_check_cards(struct doctor *doctor, const struct display_options *options)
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
