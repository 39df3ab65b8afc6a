/* Finds and opens a DRM card, and routes it to a screen. A card is chosen by the screens that are
 * connected to it, never by its number. */
#pragma once

#include <xf86drm.h>

#include "base/error.h"
#include "output/kms/screen_hotplug.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeRes, drmModeFreeResources)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeConnector, drmModeFreeConnector)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModePlaneRes, drmModeFreePlaneResources)

enum { CONNECTOR_NAME_SIZE = 32 };

struct route {
	struct screen *screen; /* It is borrowed from the card's `screens`. */
	uint32_t connector_type;
	uint32_t connector, crtc;
	uint32_t plane, framebuffer_property; /* These may be 0 without atomic modesetting. */
	drmModeModeInfo mode;
	struct size buffer;
	int quarter_turns;  /* The picture's clockwise rotation in the buffer. */
	bool detected;      /* The connector has detected a screen. */
	bool needs_modeset; /* The card may not be set up as the route says. */
	char name[CONNECTOR_NAME_SIZE];
};

#define KMS_CARDS DRM_DIR_NAME "/card[0-9]*"

/* The atomic or the legacy way to show a framebuffer. Each function returns 0 or a negative errno.
 * Only a flip raises an event, which carries `tag`; the others block until they are done. */
struct kms_api {
	/* Enables the route and disables all others. The screen does not blink if nothing changes. */
	int (*modeset)(int fd, const struct route *route, uint32_t framebuffer);
	int (*flip)(int fd, const struct route *route, uint32_t framebuffer, void *tag);
	/* Turns the screens off until the next modeset. */
	int (*power_down)(int fd);
};

extern const struct kms_api atomic_api, legacy_api;

struct card {
	int fd;
	char *path, *id; /* The id is the same at every boot. */
	struct screens *screens;
	const struct kms_api *api;
	struct route route; /* It leads to the card's best screen. */

	GSList *outputs;      /* Each struct kms_output on the card lists itself here. */
	unsigned flip_serial; /* The tag of the last flip. */

	/* These framebuffers belong to no GBM buffer. They hold the picture until the next modeset. */
	ARRAY(uint32_t) orphans;
};

/* Returns NULL and sets errno on failure. Every card borrows `screens`. */
struct card *card_open(const char *path, struct screens *screens);
void card_destroy(struct card *card);

/* Returns the card with the best screen, or NULL if none is better than `current`, which may be
 * NULL. On failure, `worth_retrying` tells whether a card can become free without a device event,
 * as when another DRM master leaves. */
struct card *card_find_best(struct screens *screens, const struct display_options *options,
                            const struct card *current, bool *worth_retrying, struct error *error);

/* Makes a card of the descriptor that a daemon held when it died, whose picture is still up. Takes
 * ownership of the descriptor. Returns NULL if the card is of no use now. */
struct card *card_inherit(struct screens *screens, int fd, const struct display_options *options);

/* Returns whether the options let the card with this device node be used. */
bool card_is_allowed(const char *path, const struct display_options *options);

/* Routes the card to its best screen, or the kernel's first in a tie, and fails if there is none.
 * The next frame sets the mode even if it is the same, since the screen may have been off. */
bool card_route(struct card *card, const struct display_options *options, struct error *error);

/* Returns a negative number if `a` has the better screen, a positive one if `b` has, else 0. A
 * screen that is certainly there wins, and of two such, the one that was connected first. */
int route_compare(const struct route *a, const struct route *b);

/* Returns a property's id, or 0 if there is none. Stores its value unless `value` is NULL. */
uint32_t kms_property(int fd, uint32_t object, const char *name, uint64_t *value);

/* Writes the connector's name, such as HDMI-A-1. */
void kms_connector_name(const drmModeConnector *connector, char name[CONNECTOR_NAME_SIZE]);

/* Fails once the card's driver has been unbound, after which Mesa would crash on the card. */
bool card_check(const struct card *card, struct error *error);

/* Returns whether there were any orphans. If one is being shown, the screen goes dark. */
bool card_remove_orphans(struct card *card);

/* Puts the screen to sleep until the next frame. */
bool card_power_down(struct card *card, struct error *error);

static inline bool card_is_atomic(const struct card *card)
{
	return card->api == &atomic_api;
}

/* Counts the render nodes that this process may open. */
int count_render_nodes(void);

/* Returns the sorted paths that match a glob pattern. The caller frees them. */
char **glob_paths(const char *pattern);
