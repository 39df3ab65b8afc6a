/* The output backend for one KMS screen. It presents frames by modeset or page flip, holds their
 * scanout buffers, and falls back to simpler configurations when the driver refuses one. */
#include <drm_fourcc.h>
#include <errno.h>

#include "base/log.h"
#include "output/backend.h"
#include "output/device.h"
#include "output/kms/card.h"
#include "output/timer.h"
#include "render/gpu_memory_use.h"

#define FLIP_TIMEOUT SECOND
#define SHORTEST_FENCE_WAIT (MILLISECOND / 4)

/* A locked buffer, and a reference to the surface that it returns to. */
struct scanout {
	struct surface *surface;
	struct gbm_bo *buffer;
};

struct kms_output {
	struct device *device;
	struct output *output;
	struct card *card;
	struct route *route;

	/* These limits were learned from refused modesets. */
	bool needs_linear, cannot_coarsen;

	struct scanout queued, current; /* The buffer that awaits its flip, and the one on screen. */
	unsigned flip_serial;           /* It tells the queued flip's event from a late one. */
	unsigned failed_flips;          /* The number of flips that were refused or lost. */
	struct event *flip_timer;

	/* Polling the queued frame's EGL fence shows when the GPU finishes it. */
	struct event *fence_timer;
	nanoseconds submitted, drawn; /* `drawn` is 0 while the GPU is at work. */
	nanoseconds gpu_times[2];     /* These are of the last two frames. */
};

static struct output_status describe(const void *data)
{
	const struct kms_output *kms = data;
	const struct route *route = kms->route;

	return (struct output_status){
		.state = kms->device->asleep ? OUTPUT_STATE_ASLEEP : OUTPUT_STATE_ACTIVE,
		.viewport = {size_turned(route->buffer, route->quarter_turns), route->quarter_turns},
		.refresh = mode_refresh(&route->mode),
		.surface_use = kms->needs_linear ? SURFACE_LINEAR_SCANOUT : SURFACE_SCANOUT,
		.can_scale =
			card_is_atomic(kms->card) && !route->screen->cannot_scale && !kms->cannot_coarsen,
		.software = gpu_is_software(kms->device->gpu),
		.device = kms->card->path,
		.connector = route->name,
	};
}

static void remove_framebuffer(struct gbm_bo *buffer, void *id)
{
	drmModeRmFB(gbm_device_get_fd(gbm_bo_get_device(buffer)), GPOINTER_TO_UINT(id));
}

/* Returns the buffer's framebuffer id, which the buffer owns, or 0 with errno set on failure. */
static uint32_t framebuffer_of(int fd, struct gbm_bo *buffer)
{
	uint32_t id = GPOINTER_TO_UINT(gbm_bo_get_user_data(buffer));
	if (id)
		return id;

	const uint32_t width = gbm_bo_get_width(buffer), height = gbm_bo_get_height(buffer);
	const uint64_t modifier = gbm_bo_get_modifier(buffer);
	uint32_t handles[4] = {0}, pitches[4] = {0}, offsets[4] = {0};
	uint64_t modifiers[4] = {0};

	for (int plane = 0; plane < gbm_bo_get_plane_count(buffer); plane++) {
		handles[plane] = gbm_bo_get_handle_for_plane(buffer, plane).u32;
		pitches[plane] = gbm_bo_get_stride_for_plane(buffer, plane);
		offsets[plane] = gbm_bo_get_offset(buffer, plane);
		modifiers[plane] = modifier;
	}
	/* Without a modifier, the kernel goes by how the buffer was allocated. */
	if ((modifier == DRM_FORMAT_MOD_INVALID ||
	     drmModeAddFB2WithModifiers(fd, width, height, SCANOUT_FORMAT, handles, pitches, offsets,
	                                modifiers, &id, DRM_MODE_FB_MODIFIERS) != 0) &&
	    drmModeAddFB2(fd, width, height, SCANOUT_FORMAT, handles, pitches, offsets, &id, 0) != 0)
		return 0;

	gbm_bo_set_user_data(buffer, GUINT_TO_POINTER(id), remove_framebuffer);
	return id;
}

static void release_scanout(struct scanout *scanout)
{
	if (scanout->buffer)
		gbm_surface_release_buffer(scanout->surface->gbm, scanout->buffer);
	surface_unref(scanout->surface);
	*scanout = (struct scanout){0};
}

static int64_t release_surface(void *data)
{
	struct kms_output *kms = data;
	int64_t bytes = 0;

	if (kms->current.buffer) {
		bytes = tiled_bytes(viewport_surface_size(kms->current.surface->viewport));
		/* Without its framebuffer, the buffer can go while the picture stays. */
		array_append(&kms->card->orphans,
		             GPOINTER_TO_UINT(gbm_bo_get_user_data(kms->current.buffer)));
		gbm_bo_set_user_data(kms->current.buffer, NULL, NULL);
	}
	release_scanout(&kms->current);
	kms->route->needs_modeset = true;
	return bytes;
}

/* The picture may be one that a dead daemon left. */
static bool release_picture(void *data)
{
	struct kms_output *kms = data;

	release_surface(kms);
	return card_remove_orphans(kms->card);
}

/* The old buffer is free only once its successor is on the screen. */
static void advance_buffers(struct kms_output *kms)
{
	release_scanout(&kms->current);
	kms->current = kms->queued;
	kms->queued = (struct scanout){0};
}

/* The log backs off exponentially, in case a driver fails every flip. */
static void note_failed_flip(struct kms_output *kms, const char *cause)
{
	kms->route->needs_modeset = true;
	kms->failed_flips++;
	if ((kms->failed_flips & (kms->failed_flips - 1)) == 0)
		log_warning("%s: flip failed (%s), %u so far; setting the mode again", kms->card->path,
		            cause, kms->failed_flips);
}

/* Drivers advertise tilings that they then refuse, and nothing tells whether a plane can scale. So
 * each refusal is answered with a simpler request. Returns false when none is left. */
static bool simplify_request(struct kms_output *kms, bool coarse)
{
	struct error unused;

	kms->needs_linear = !kms->needs_linear;
	if (kms->needs_linear)
		return true;
	if (coarse)
		return kms->cannot_coarsen = true;
	if (size_equal(kms->route->buffer, mode_size(&kms->route->mode)))
		return false;
	kms->route->screen->cannot_scale = true;
	return card_route(kms->card, &kms->device->options, &unused);
}

/* Switches to another mode. Returns false while the refused mode deserves another try on a reopened
 * card, and when no mode is left. */
static bool switch_mode(struct kms_output *kms, const struct error *refusal)
{
	const struct route *route = kms->route;
	struct error unused;

	if (!screen_note_refusal(route->screen, &route->mode))
		return false;
	if (route->screen->refused.count == 1)
		log_warning("%s; trying the screen's other modes", refusal->message);
	kms->needs_linear = kms->cannot_coarsen = false;
	return card_route(kms->card, &kms->device->options, &unused) &&
	       !mode_is_listed(&route->mode, &route->screen->refused);
}

static enum present_result answer_refusal(struct kms_output *kms, bool coarse, int cause,
                                          struct error *error)
{
	const drmModeModeInfo *mode = &kms->route->mode;
	const bool lost_card = cause == EACCES || cause == ENODEV;

	error_set(error, ERROR_SYSTEM, "%s refused to show %dx%d at %.4g Hz: %s", kms->card->path,
	          mode->hdisplay, mode->vdisplay, mode_refresh(mode), g_strerror(cause));
	if ((cause == EINVAL || cause == ERANGE || cause == ENOSPC) && simplify_request(kms, coarse))
		return PRESENT_DRAW_AGAIN;
	if (!lost_card && switch_mode(kms, error))
		return PRESENT_DRAW_AGAIN;
	screen_note_failure(kms->route->screen);
	return PRESENT_FAILED;
}

/* Returns 0 or a negative errno. A modeset raises no flip event: it is complete when it returns. */
static int commit(struct kms_output *kms)
{
	struct card *card = kms->card;
	const uint32_t framebuffer = framebuffer_of(card->fd, kms->queued.buffer);
	if (!framebuffer)
		return -errno;
	if (!kms->route->needs_modeset) {
		kms->flip_serial = ++card->flip_serial;
		return card->api->flip(card->fd, kms->route, framebuffer,
		                       GUINT_TO_POINTER(kms->flip_serial));
	}

	struct route route = *kms->route;
	route.buffer = viewport_surface_size(kms->queued.surface->viewport);
	const int result = card->api->modeset(card->fd, &route, framebuffer);
	if (result == 0) {
		kms->route->needs_modeset = false;
		screen_note_success(route.screen);
		advance_buffers(kms);
		card_remove_orphans(card);
	}
	return result;
}

static void on_fence_poll_due(evutil_socket_t fd, short events, void *data)
{
	struct kms_output *kms = data;
	const nanoseconds now = monotonic_now();

	if (gpu_busy(kms->queued.surface->gpu))
		timer_start(kms->fence_timer, MAX((now - kms->submitted) / 16, SHORTEST_FENCE_WAIT));
	else
		kms->drawn = now;
}

/* The first poll comes shortly before the fence is expected to signal. One slow frame does not
 * delay that poll, or the next frame would seem slow too. */
static void await_flip(struct kms_output *kms)
{
	timer_start(kms->flip_timer, FLIP_TIMEOUT);
	gpu_submit(kms->queued.surface->gpu);
	kms->submitted = monotonic_now();
	kms->drawn = 0;
	timer_start(kms->fence_timer, MIN(kms->gpu_times[0], kms->gpu_times[1]) * 7 / 8);
}

/* The GPU is known to have finished the frame by `latest`. */
static void finish_flip(struct kms_output *kms, nanoseconds latest)
{
	evtimer_del(kms->flip_timer);
	evtimer_del(kms->fence_timer);
	kms->drawn = kms->drawn ?: MAX(latest, kms->submitted);
	kms->gpu_times[1] = kms->gpu_times[0];
	kms->gpu_times[0] = kms->drawn - kms->submitted;
	advance_buffers(kms);
}

static enum present_result present(void *data, struct surface *surface, struct error *error)
{
	struct kms_output *kms = data;
	struct gbm_bo *buffer = surface_take_buffer(surface, error);
	if (!buffer)
		return PRESENT_FAILED;
	kms->queued = (struct scanout){surface_ref(surface), buffer};
	if (kms->current.buffer &&
	    kms->current.surface->viewport.coarseness != surface->viewport.coarseness)
		kms->route->needs_modeset = true;

	const int cause = -commit(kms);
	if (cause) {
		release_scanout(&kms->queued);
		if (kms->route->needs_modeset)
			return answer_refusal(kms, surface->viewport.coarseness, cause, error);
		note_failed_flip(kms, g_strerror(cause));
		return PRESENT_DRAW_AGAIN;
	}

	device_note_shown_frame(kms->device);
	if (!kms->queued.buffer)
		return PRESENT_DONE;
	await_flip(kms);
	return PRESENT_QUEUED;
}

/* libdrm passes a handler only the event's user data, so the card has to be in a global. */
static struct card *dispatching;

static void on_flip(int fd, unsigned sequence, unsigned seconds, unsigned microseconds, void *tag)
{
	const struct vblank vblank = {sequence, seconds * SECOND + microseconds * (MILLISECOND / 1000)};

	for (const GSList *link = dispatching->outputs; link; link = link->next) {
		struct kms_output *kms = link->data;
		if (!kms->queued.buffer || GPOINTER_TO_UINT(tag) != kms->flip_serial)
			continue;
		finish_flip(kms, MIN(vblank.time, monotonic_now()));
		output_note_flip(kms->output, vblank, kms->drawn);
	}
}

bool kms_handle_events(struct device *device)
{
	drmEventContext context = {.version = 2, .page_flip_handler = on_flip};
	struct error error;

	dispatching = device->card;
	if (drmHandleEvent(device->card->fd, &context) == 0 || errno == EAGAIN)
		return true;
	error_set(&error, ERROR_SYSTEM, "cannot read from %s: %s", device->card->path,
	          g_strerror(errno));
	device_fail_card(device, &error);
	return false;
}

static void on_flip_overdue(evutil_socket_t fd, short events, void *data)
{
	struct kms_output *kms = data;

	/* The flip's event may be waiting if the loop was held up. */
	if (!kms_handle_events(kms->device) || !kms->queued.buffer)
		return;

	/* A flip waits for its frame, so it is not lost while the GPU is still drawing. The kernel
	 * resets a GPU that hangs. */
	const nanoseconds time_left = FLIP_TIMEOUT - (kms->drawn ? monotonic_now() - kms->drawn : 0);
	if (time_left > 0) {
		timer_start(kms->flip_timer, time_left);
		return;
	}

	/* The flip counts as done: the kernel accepted it, and holding both buffers might leave none to
	 * draw in. */
	finish_flip(kms, 0);
	note_failed_flip(kms, "it never completed");
	output_note_lost_flip(kms->output);
}

static void destroy(void *data)
{
	struct kms_output *kms = data;

	kms->card->outputs = g_slist_remove(kms->card->outputs, kms);
	release_scanout(&kms->queued);
	release_scanout(&kms->current);
	event_free(kms->fence_timer);
	event_free(kms->flip_timer);
	g_free(kms);
}

struct backend kms_backend_create(struct device *device, struct output *output, struct route *route)
{
	static const struct output_impl impl = {describe, present, release_surface, release_picture,
	                                        destroy};
	struct kms_output *kms = g_new(struct kms_output, 1);

	*kms = (struct kms_output){device, output, device->card, route};
	kms->flip_timer = evtimer_new(device->loop, on_flip_overdue, kms);
	kms->fence_timer = evtimer_new(device->loop, on_fence_poll_due, kms);
	event_priority_set(kms->fence_timer, PRIORITY_FRAME);
	kms->card->outputs = g_slist_prepend(kms->card->outputs, kms);
	return (struct backend){&impl, kms};
}
