/* An open KMS device, and the buffers that it has on their way to the screen. */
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
	char *path, *id; /* the id is from kms_card_id */
	struct screens *screens;
	const struct committer *committer;
	struct route route;
	bool needs_modeset;

	/* What its refusals have taught. */
	bool needs_linear, cannot_coarsen;

	struct scanout queued, current; /* committed, and on the screen */
	unsigned flip_serial;           /* tells the queued flip's event from a late one */
	struct vblank vblank;           /* of the last flip that completed */
	unsigned stumbles;              /* flips refused or lost */
	orphan_framebuffers orphans;    /* they hold the picture until the next modeset */
};

enum card_outcome {
	CARD_SHOWN,
	CARD_DRAW_AGAIN, /* perhaps at another size, or on another kind of surface */
	CARD_FAILED,
};

/* Takes the descriptor, and borrows `screens`. */
struct card *card_create(int fd, const char *path, struct screens *screens);

/* Call card_release_buffers first, while their gpu exists. */
void card_destroy(struct card *card);
void card_release_buffers(struct card *card);

/* Releases the surface on the screen but keeps its framebuffer, which holds the picture until the
 * next frame is up. No flip may be pending. */
void card_release_surface(struct card *card);

/* Removes that framebuffer too, or a dead daemon's, so the screen goes dark. Returns whether there
 * was one. */
bool card_release_picture(struct card *card);

/* Chooses the screen and its mode, or fails if there is none. The next frame sets the mode even if
 * it is the same, since the screen may have been off meanwhile. */
bool card_route(struct card *card, const struct display_options *options, struct error *error);

/* Fails once its driver has been unbound, after which Mesa would crash on it. */
bool card_check(const struct card *card, struct error *error);

/* Queues the surface's frame for the next vertical blank. No flip may be pending. */
enum card_outcome card_present(struct card *card, struct surface *surface,
                               const struct display_options *options, struct error *error);

/* Call it when the descriptor is readable. */
bool card_dispatch(struct card *card, struct error *error);

/* Stops waiting for the pending flip. Draw again after it. */
void card_abandon_flip(struct card *card);

/* Puts the screen to sleep until the next frame. */
bool card_power_down(struct card *card, struct error *error);

/* Whether it may take a surface smaller than its route's buffer. */
static inline bool card_may_coarsen(const struct card *card)
{
	return card->committer == &atomic_committer && !card->route.screen->cannot_scale &&
	       !card->cannot_coarsen;
}

static inline bool card_flip_pending(const struct card *card)
{
	return card->queued.buffer;
}
