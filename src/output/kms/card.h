/* An open KMS device. It presents frames by modeset or page flip, holds their scanout buffers, and
 * falls back to simpler configurations when the driver refuses one. */
#pragma once

#include "output/kms/commit.h"
#include "output/kms/framebuffer.h"
#include "output/surface.h"
#include "output/vblank_pacer.h"

/* A locked buffer, and a reference to the surface that it returns to. */
struct scanout {
	struct surface *surface;
	struct gbm_bo *buffer;
};

struct card {
	int fd;
	char *path, *id; /* The id comes from kms_card_id. */
	struct screens *screens;
	const struct committer *committer;
	struct route route;
	bool needs_modeset;

	/* These limits were learned from refused modesets. */
	bool needs_linear, cannot_coarsen;

	struct scanout queued, current; /* The buffer that awaits its flip, and the one on screen. */
	unsigned flip_serial;           /* It tells the queued flip's event from a late one. */
	struct vblank vblank;           /* The vblank of the last completed flip. */
	unsigned failed_flips;          /* The number of flips that were refused or lost. */
	orphan_framebuffers orphans;    /* They hold the picture until the next modeset. */
};

enum card_outcome {
	CARD_SHOWN,
	CARD_DRAW_AGAIN, /* The frame may need another size or another kind of surface. */
	CARD_FAILED,
};

/* Takes ownership of the descriptor, and borrows `screens`. */
struct card *card_create(int fd, const char *path, struct screens *screens);

/* Call card_release_buffers before card_destroy, while the buffers' gpu still exists. */
void card_destroy(struct card *card);
void card_release_buffers(struct card *card);

/* Releases the surface on the screen but keeps its framebuffer, which holds the picture until the
 * next frame is up. No flip may be pending. */
void card_release_surface(struct card *card);

/* Releases the surface and removes its framebuffer too, or the one that a dead daemon left, so the
 * screen goes dark. Returns whether there was such a framebuffer. */
bool card_release_picture(struct card *card);

/* Chooses the screen and its mode, or fails if there is none. The next frame sets the mode even if
 * it is the same, since the screen may have been off meanwhile. */
bool card_route(struct card *card, const struct display_options *options, struct error *error);

/* Fails once the card's driver has been unbound, after which Mesa would crash on the card. */
bool card_check(const struct card *card, struct error *error);

/* Queues the surface's frame for the next vblank. No flip may be pending. */
enum card_outcome card_present(struct card *card, struct surface *surface,
                               const struct display_options *options, struct error *error);

/* Handles page flip events. Call it when the descriptor is readable. */
bool card_dispatch(struct card *card, struct error *error);

/* Stops waiting for the pending flip. The caller must then draw again. */
void card_abandon_flip(struct card *card);

/* Puts the screen to sleep until the next frame. */
bool card_power_down(struct card *card, struct error *error);

/* Returns whether the plane may scale up a surface that is smaller than the route's buffer. */
static inline bool card_may_coarsen(const struct card *card)
{
	return card->committer == &atomic_committer && !card->route.screen->cannot_scale &&
	       !card->cannot_coarsen;
}

static inline bool card_flip_pending(const struct card *card)
{
	return card->queued.buffer;
}
