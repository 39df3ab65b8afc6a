#include "output/kms/card.h"

#include <errno.h>
#include <unistd.h>

#include "base/log.h"

struct card *card_create(int fd, const char *path, struct screens *screens)
{
	drmSetClientCap(fd, DRM_CLIENT_CAP_UNIVERSAL_PLANES, 1);
	const bool atomic = drmSetClientCap(fd, DRM_CLIENT_CAP_ATOMIC, 1) == 0;
	struct card *card = g_new(struct card, 1);

	*card = (struct card){
		.fd = fd,
		.path = g_strdup(path),
		.id = kms_card_id(path),
		.screens = screens,
		.committer = atomic ? &atomic_committer : &legacy_committer,
		/* An inherited descriptor may still hold a flip event for the previous daemon. */
		.flip_serial = g_random_int(),
	};
	return card;
}

static void release_scanout(struct scanout *scanout)
{
	if (scanout->buffer)
		gbm_surface_release_buffer(scanout->surface->gbm, scanout->buffer);
	surface_unref(scanout->surface);
	*scanout = (struct scanout){0};
}

void card_release_buffers(struct card *card)
{
	release_scanout(&card->queued);
	release_scanout(&card->current);
}

void card_release_surface(struct card *card)
{
	if (card->current.buffer)
		framebuffer_orphan(card->current.buffer, &card->orphans);
	release_scanout(&card->current);
	card->needs_modeset = true;
}

bool card_release_picture(struct card *card)
{
	card_release_surface(card);
	const bool had_picture = card->orphans.count > 0;
	framebuffers_remove(card->fd, &card->orphans);
	return had_picture;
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

bool card_route(struct card *card, const struct display_options *options, struct error *error)
{
	const struct route_constraints constraints = {
		.atomic = card->committer == &atomic_committer,
		.screens = card->screens,
		.card_id = card->id,
	};
	card->needs_modeset = true;
	return route_find(card->fd, options, constraints, &card->route, error);
}

bool card_check(const struct card *card, struct error *error)
{
	uint64_t unused = 0;
	return drmGetCap(card->fd, DRM_CAP_DUMB_BUFFER, &unused) == 0 || errno != ENODEV ||
	       fail(error, ERROR_SYSTEM, "%s has gone", card->path);
}

/* The old buffer is free only once its successor is on the screen. */
static void advance_buffers(struct card *card)
{
	release_scanout(&card->current);
	card->current = card->queued;
	card->queued = (struct scanout){0};
}

/* The log backs off exponentially, in case a driver fails every flip. */
static void note_failed_flip(struct card *card, const char *cause)
{
	card->needs_modeset = true;
	card->failed_flips++;
	if ((card->failed_flips & (card->failed_flips - 1)) == 0)
		log_warning("%s: flip failed (%s), %u so far; setting the mode again", card->path, cause,
		            card->failed_flips);
}

/* Drivers advertise tilings that they then refuse, and nothing tells whether a plane can scale. So
 * each refusal is answered with a simpler request. Returns false when none is left. */
static bool simplify_request(struct card *card, bool coarse, const struct display_options *options)
{
	struct error unused;

	card->needs_linear = !card->needs_linear;
	if (card->needs_linear)
		return true;
	if (coarse)
		return card->cannot_coarsen = true;
	if (!route_scales(&card->route))
		return false;
	card->route.screen->cannot_scale = true;
	return card_route(card, options, &unused);
}

/* Switches to another mode. Returns false while the refused mode deserves another try on a reopened
 * card, and when no mode is left. */
static bool switch_mode(struct card *card, const struct display_options *options,
                        const struct error *refusal)
{
	const struct route *route = &card->route;
	struct error unused;

	if (!screen_note_refusal(route->screen, &route->mode))
		return false;
	if (route->screen->refused.count == 1)
		log_warning("%s; trying the screen's other modes", refusal->message);
	card->needs_linear = card->cannot_coarsen = false;
	return card_route(card, options, &unused) &&
	       !mode_is_listed(&route->mode, &route->screen->refused);
}

static enum card_outcome answer_refusal(struct card *card, bool coarse,
                                        const struct display_options *options, int cause,
                                        struct error *error)
{
	const drmModeModeInfo *mode = &card->route.mode;
	const bool lost_card = cause == EACCES || cause == ENODEV;

	error_set(error, ERROR_SYSTEM, "%s refused to show %dx%d at %.4g Hz: %s", card->path,
	          mode->hdisplay, mode->vdisplay, mode_refresh(mode), g_strerror(cause));
	if ((cause == EINVAL || cause == ERANGE || cause == ENOSPC) &&
	    simplify_request(card, coarse, options))
		return CARD_DRAW_AGAIN;
	if (!lost_card && switch_mode(card, options, error))
		return CARD_DRAW_AGAIN;
	screen_note_failure(card->route.screen);
	return CARD_FAILED;
}

/* Returns 0 or a negative errno. */
static int commit(struct card *card)
{
	const uint32_t framebuffer = framebuffer_of(card->fd, card->queued.buffer);
	if (!framebuffer)
		return -errno;
	if (!card->needs_modeset)
		return card->committer->flip(card->fd, &card->route, framebuffer,
		                             GUINT_TO_POINTER(++card->flip_serial));

	struct route route = card->route;
	route.buffer = viewport_surface_size(card->queued.surface->viewport);
	const int result = card->committer->modeset(card->fd, &route, framebuffer);
	if (result == 0) {
		card->needs_modeset = false;
		screen_note_success(route.screen);
		advance_buffers(card);
		framebuffers_remove(card->fd, &card->orphans);
	}
	return result;
}

enum card_outcome card_present(struct card *card, struct surface *surface,
                               const struct display_options *options, struct error *error)
{
	struct gbm_bo *buffer = surface_take_buffer(surface, error);
	if (!buffer)
		return CARD_FAILED;
	card->queued = (struct scanout){surface_ref(surface), buffer};
	card->needs_modeset |= card->current.buffer && card->current.surface->viewport.coarseness !=
	                                                   surface->viewport.coarseness;

	const int cause = -commit(card);
	if (!cause)
		return CARD_SHOWN;
	release_scanout(&card->queued);
	if (!card->needs_modeset) {
		note_failed_flip(card, g_strerror(cause));
		return CARD_DRAW_AGAIN;
	}
	return answer_refusal(card, surface->viewport.coarseness, options, cause, error);
}

/* libdrm passes a handler only the event's user data, so the card has to be in a global. */
static struct card *dispatching;

static void on_flip(int fd, unsigned sequence, unsigned seconds, unsigned microseconds, void *tag)
{
	if (!card_flip_pending(dispatching) || GPOINTER_TO_UINT(tag) != dispatching->flip_serial)
		return;
	dispatching->vblank =
		(struct vblank){sequence, seconds * SECOND + microseconds * (MILLISECOND / 1000)};
	advance_buffers(dispatching);
}

bool card_dispatch(struct card *card, struct error *error)
{
	drmEventContext context = {.version = 2, .page_flip_handler = on_flip};

	dispatching = card;
	return drmHandleEvent(card->fd, &context) == 0 || errno == EAGAIN ||
	       fail(error, ERROR_SYSTEM, "cannot read from %s: %s", card->path, g_strerror(errno));
}

/* The flip counts as done: the kernel accepted it, and holding both buffers might leave none to
 * draw in. */
void card_abandon_flip(struct card *card)
{
	advance_buffers(card);
	note_failed_flip(card, "it never completed");
}

bool card_power_down(struct card *card, struct error *error)
{
	const int result = card->committer->power_down(card->fd);
	card->needs_modeset = true;
	return result == 0 || fail(error, ERROR_SYSTEM, "%s cannot put the screen to sleep: %s",
	                           card->path, g_strerror(-result));
}
