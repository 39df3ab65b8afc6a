/* A KMS device that this process is master of, showing frames through atomic commits. */
#pragma once

#include "output/gpu.h"
#include "output/route.h"

enum card_property {
	CONNECTOR_CRTC_ID,
	CRTC_MODE_ID,
	CRTC_ACTIVE,
	PLANE_FB_ID,
	PLANE_CRTC_ID,
	PLANE_SRC_X,
	PLANE_SRC_Y,
	PLANE_SRC_W,
	PLANE_SRC_H,
	PLANE_CRTC_X,
	PLANE_CRTC_Y,
	PLANE_CRTC_W,
	PLANE_CRTC_H,
	CARD_PROPERTY_COUNT,
};

/* A locked buffer, and a reference to the surface that it returns to. */
struct scanout {
	struct surface *surface;
	struct gbm_bo *buffer;
};

struct card {
	int fd;
	char *path;
	struct route route;
	uint32_t properties[CARD_PROPERTY_COUNT];
	bool needs_modeset;
	struct scanout queued, current; /* committed, and on the screen */
};

/* The first card with a screen. On failure, `worth_retrying` tells whether the obstacle is one
 * whose end raises no device event, such as another master. */
struct card *card_find(const struct display_options *options, bool *worth_retrying,
                       struct error *error);

/* Call card_release_buffers first, while their gpu exists. */
void card_close(struct card *card);
void card_release_buffers(struct card *card);

/* Chooses again, after a hotplug or with new options. False if it has no screen any more. */
bool card_reroute(struct card *card, const struct display_options *options);

/* Queues the surface's frame for the next vertical blank. No flip may be pending. */
bool card_present(struct card *card, struct surface *surface, struct error *error);

/* Call it when the descriptor is readable. */
bool card_dispatch(struct card *card, struct error *error);

static inline bool card_flip_pending(const struct card *card)
{
	return card->queued.buffer;
}
