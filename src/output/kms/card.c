#include "output/kms/card.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_HANDLE_GAP = 8192 };

/* These are in rising order of how well they explain why there is no picture. */
enum card_status { NOT_A_DISPLAY, NO_SCREEN, UNAVAILABLE, USABLE };

char **glob_paths(const char *pattern)
{
	glob_t found = {0};
	glob(pattern, 0, NULL, &found);
	char **paths = found.gl_pathc ? g_strdupv(found.gl_pathv) : g_new0(char *, 1);
	globfree(&found);
	return paths;
}

/* Returns the card's link in /dev/dri/by-path, or failing that its own path. */
static char *stable_id(const char *path)
{
	g_auto(GStrv) links = glob_paths(DRM_DIR_NAME "/by-path/*-card");
	g_autofree char *node = realpath(path, NULL);

	for (char **link = links; node && *link; link++) {
		g_autofree char *target = realpath(*link, NULL);
		if (!g_strcmp0(target, node))
			return g_strdup(*link);
	}
	return g_strdup(path);
}

static struct card *card_create(int fd, const char *path, struct screens *screens)
{
	drmSetClientCap(fd, DRM_CLIENT_CAP_UNIVERSAL_PLANES, 1);
	const bool atomic = drmSetClientCap(fd, DRM_CLIENT_CAP_ATOMIC, 1) == 0;
	struct card *card = g_new(struct card, 1);

	*card = (struct card){
		.fd = fd,
		.path = g_strdup(path),
		.id = stable_id(path),
		.screens = screens,
		.api = atomic ? &atomic_api : &legacy_api,
		/* An inherited descriptor may still hold a flip event for the previous daemon. */
		.flip_serial = g_random_int(),
	};
	return card;
}

struct card *card_open(const char *path, struct screens *screens)
{
	const int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
	return fd < 0 ? NULL : card_create(fd, path, screens);
}

void card_destroy(struct card *card)
{
	if (!card)
		return;
	/* Closing is not enough while systemd still has its copy. */
	drmDropMaster(card->fd);
	close(card->fd);
	g_free(card->orphans.items);
	g_free(card->id);
	g_free(card->path);
	g_free(card);
}

bool card_remove_orphans(struct card *card)
{
	const bool had_any = card->orphans.count > 0;

	array_for_each(id, &card->orphans)
		drmModeRmFB(card->fd, *id);
	card->orphans.count = 0;
	return had_any;
}

bool card_check(const struct card *card, struct error *error)
{
	uint64_t unused = 0;
	return drmGetCap(card->fd, DRM_CAP_DUMB_BUFFER, &unused) == 0 || errno != ENODEV ||
	       fail(error, ERROR_SYSTEM, "%s has gone", card->path);
}

bool card_power_down(struct card *card, struct error *error)
{
	const int result = card->api->power_down(card->fd);
	card->route.needs_modeset = true;
	return result == 0 || fail(error, ERROR_SYSTEM, "%s cannot put the screen to sleep: %s",
	                           card->path, g_strerror(-result));
}

static enum card_status explain_failed_open(const char *path, int cause, struct error *error)
{
	struct stat status;

	if (cause != EACCES && cause != EPERM) {
		error_set(error, ERROR_SYSTEM, "%s", g_strerror(cause));
		return cause == ENOENT || cause == ENODEV || cause == ENXIO ? NO_SCREEN : UNAVAILABLE;
	}
	/* A new card belongs to root alone for a moment. */
	if (stat(path, &status) == 0 && status.st_gid == 0)
		error_set(error, ERROR_SYSTEM, "udev has not given it a group yet");
	else
		error_set(error, ERROR_SYSTEM, "%s; join the groups video and render", g_strerror(cause));
	return UNAVAILABLE;
}

/* The kernel probes connectors only for the DRM master; to others no screen proves nothing. */
static enum card_status examine(struct card *card, const struct display_options *options,
                                struct error *error)
{
	g_autoptr(drmModeRes) resources = drmModeGetResources(card->fd);

	if (!resources || resources->count_connectors == 0) {
		error_set(error, ERROR_SYSTEM, "it has no connector for a screen");
		return NOT_A_DISPLAY;
	}
	if (!drmIsMaster(card->fd)) {
		error_set(error, ERROR_SYSTEM,
		          "another program, such as a desktop or a splash screen, has the display");
		return UNAVAILABLE;
	}
	return card_route(card, options, error) ? USABLE : NO_SCREEN;
}

/* Only opening a card that has no master makes an unprivileged process its master, so a card that
 * cannot be used now is closed, not kept for later. */
static enum card_status try_card(struct screens *screens, const char *path,
                                 const struct display_options *options, struct card **card,
                                 struct error *error)
{
	*card = card_open(path, screens);
	const enum card_status status =
		*card ? examine(*card, options, error) : explain_failed_open(path, errno, error);

	if (status != USABLE) {
		error_prefix(error, "%s", path);
		g_clear_pointer(card, card_destroy);
	}
	return status;
}

/* Ranks a connector type; lower is better. A built-in panel is there at every boot, whatever is
 * plugged in. Composite outputs and the firmware's framebuffer claim a screen even without one. */
static int connector_class(uint32_t type)
{
	switch (type) {
	case DRM_MODE_CONNECTOR_DSI:
	case DRM_MODE_CONNECTOR_DPI:
	case DRM_MODE_CONNECTOR_eDP:
	case DRM_MODE_CONNECTOR_LVDS:
		return 0;
	case DRM_MODE_CONNECTOR_Composite:
	case DRM_MODE_CONNECTOR_Unknown:
		return 2;
	default:
		return 1;
	}
}

/* A card's number, and the number in a connector's name, follow the order in which drivers happened
 * to load. So neither is compared. */
static bool is_better(const struct card *card, const struct card *other)
{
	int order = route_compare(&card->route, &other->route);
	if (order == 0)
		order = connector_class(card->route.connector_type) -
		        connector_class(other->route.connector_type);
	return (order ?: strcmp(card->id, other->id)) < 0;
}

struct card *card_find_best(struct screens *screens, const struct display_options *options,
                            const struct card *current, bool *worth_retrying, struct error *error)
{
	struct card *best = NULL;
	enum card_status best_explanation = NOT_A_DISPLAY;
	g_auto(GStrv) paths = glob_paths(options->device ? options->device : KMS_CARDS);

	/* A device that is named but missing is tried all the same, so that the error says why. */
	char *named[] = {options->device, NULL};

	error_set(error, ERROR_SYSTEM, "there is no display device in " DRM_DIR_NAME);
	for (char **path = *paths ? paths : named; *path; path++) {
		if (current && !strcmp(*path, current->path))
			continue;

		const struct card *to_beat = best ?: current;
		struct card *card = NULL;
		struct error reason;
		const enum card_status status = try_card(screens, *path, options, &card, &reason);
		if (!card && status >= best_explanation) {
			best_explanation = status;
			*error = reason;
		} else if (card && (!to_beat || is_better(card, to_beat))) {
			card_destroy(best);
			best = card;
		} else {
			card_destroy(card);
		}
	}
	*worth_retrying = best_explanation == UNAVAILABLE;
	if (*worth_retrying && (best || current))
		screens_note_unavailable_card(screens);
	return best;
}

int count_render_nodes(void)
{
	g_auto(GStrv) paths = glob_paths(DRM_DIR_NAME "/renderD*");
	int count = 0;

	for (char **path = paths; *path; path++)
		count += access(*path, R_OK | W_OK) == 0;
	return count;
}

bool card_is_allowed(const char *path, const struct display_options *options)
{
	g_autofree char *wanted = options->device ? realpath(options->device, NULL) : NULL;
	return !options->device || !g_strcmp0(wanted, path);
}

/* Handles cannot be listed, but the kernel always gives out the lowest free one. */
static void close_every_handle(int fd, int (*close_handle)(int fd, uint32_t handle))
{
	for (uint32_t handle = 1, last = 0; handle - last <= LONGEST_HANDLE_GAP; handle++)
		if (close_handle(fd, handle) == 0)
			last = handle;
}

/* Frees all that the descriptor's last user allocated, before Mesa uses it. Only the framebuffers
 * stay, as orphans: they hold on to their memory without a handle. */
static void free_inherited(struct card *card)
{
	g_autoptr(drmModeRes) resources = drmModeGetResources(card->fd);
	uint64_t has_syncobjs = 0;

	close_every_handle(card->fd, drmCloseBufferHandle);
	if (drmGetCap(card->fd, DRM_CAP_SYNCOBJ, &has_syncobjs) == 0 && has_syncobjs)
		close_every_handle(card->fd, drmSyncobjDestroy);
	for (int i = 0; resources && i < resources->count_fbs; i++)
		array_append(&card->orphans, resources->fbs[i]);
}

struct card *card_inherit(struct screens *screens, int fd, const struct display_options *options)
{
	/* The path is not read from /proc, whose link leads into the dead daemon's mounts. */
	g_autofree char *path = drmGetDeviceNameFromFd2(fd);
	struct card *card = card_create(fd, options->device ? options->device : path, screens);
	struct error error;

	if (!path || options->output != OUTPUT_KMS || !card_is_allowed(path, options) ||
	    fcntl(fd, F_SETFL, O_NONBLOCK) < 0 || examine(card, options, &error) != USABLE) {
		card_destroy(card);
		return NULL;
	}
	free_inherited(card);
	return card;
}
