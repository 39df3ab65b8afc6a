#include "output/kms/find_card.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output/kms/framebuffer.h"

/* These are in rising order of how well they explain why there is no picture. */
enum card_status { NOT_A_DISPLAY, NO_SCREEN, OBSTRUCTED, USABLE };

static enum card_status explain_failed_open(const char *path, int cause, struct error *error)
{
	struct stat status;

	if (cause != EACCES && cause != EPERM) {
		error_set(error, ERROR_SYSTEM, "%s", g_strerror(cause));
		return cause == ENOENT || cause == ENODEV || cause == ENXIO ? NO_SCREEN : OBSTRUCTED;
	}
	/* A new card belongs to root alone for a moment. */
	if (stat(path, &status) == 0 && status.st_gid == 0)
		error_set(error, ERROR_SYSTEM, "udev has not given it a group yet");
	else
		error_set(error, ERROR_SYSTEM, "%s; join the groups video and render", g_strerror(cause));
	return OBSTRUCTED;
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
		return OBSTRUCTED;
	}
	return card_route(card, options, error) ? USABLE : NO_SCREEN;
}

/* Only opening a card that has no master makes an unprivileged process its master, so a card that
 * cannot be used now is closed, not kept for later. */
static enum card_status try_card(struct screens *screens, const char *path,
                                 const struct display_options *options, struct card **card,
                                 struct error *error)
{
	const int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
	enum card_status status = NO_SCREEN;

	if (fd < 0) {
		status = explain_failed_open(path, errno, error);
	} else {
		*card = card_create(fd, path, screens);
		status = examine(*card, options, error);
	}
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

struct card *find_best_card(struct screens *screens, const struct display_options *options,
                            const struct card *current, bool *worth_retrying, struct error *error)
{
	struct card *best = NULL;
	enum card_status best_explanation = NOT_A_DISPLAY;
	g_auto(GStrv) paths = kms_find_paths(options->device ? options->device : KMS_CARDS);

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
	*worth_retrying = best_explanation == OBSTRUCTED;
	if (*worth_retrying && (best || current))
		screens_note_obstruction(screens);
	return best;
}

int count_render_nodes(void)
{
	g_auto(GStrv) paths = kms_find_paths(DRM_DIR_NAME "/renderD*");
	int count = 0;

	for (char **path = paths; *path; path++)
		count += access(*path, R_OK | W_OK) == 0;
	return count;
}

static bool is_wanted(const char *path, const struct display_options *options)
{
	g_autofree char *wanted = options->device ? realpath(options->device, NULL) : NULL;
	return options->output == OUTPUT_KMS && (!options->device || !g_strcmp0(wanted, path));
}

struct card *inherit_card_fd(struct screens *screens, int fd, const struct display_options *options)
{
	/* The path is not read from /proc, whose link leads into the dead daemon's mounts. */
	g_autofree char *path = drmGetDeviceNameFromFd2(fd);
	struct card *card = card_create(fd, options->device ? options->device : path, screens);
	struct error error;

	if (!path || !is_wanted(path, options) || fcntl(fd, F_SETFL, O_NONBLOCK) < 0 ||
	    examine(card, options, &error) != USABLE) {
		card_destroy(card);
		return NULL;
	}
	framebuffers_inherit(fd, &card->orphans);
	return card;
}
