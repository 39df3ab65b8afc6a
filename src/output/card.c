#include "output/card.h"

#include <drm_fourcc.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xf86drm.h>

static const char *const property_names[CARD_PROPERTY_COUNT] = {
	[CONNECTOR_CRTC_ID] = "CRTC_ID", [CRTC_MODE_ID] = "MODE_ID",  [CRTC_ACTIVE] = "ACTIVE",
	[PLANE_FB_ID] = "FB_ID",         [PLANE_CRTC_ID] = "CRTC_ID", [PLANE_SRC_X] = "SRC_X",
	[PLANE_SRC_Y] = "SRC_Y",         [PLANE_SRC_W] = "SRC_W",     [PLANE_SRC_H] = "SRC_H",
	[PLANE_CRTC_X] = "CRTC_X",       [PLANE_CRTC_Y] = "CRTC_Y",   [PLANE_CRTC_W] = "CRTC_W",
	[PLANE_CRTC_H] = "CRTC_H",
};

static uint32_t owner_of(const struct route *route, enum card_property property)
{
	return property >= PLANE_FB_ID    ? route->plane
	       : property >= CRTC_MODE_ID ? route->crtc
	                                  : route->connector;
}

static void take_route(struct card *card, const struct route *route)
{
	card->route = *route;
	card->needs_modeset = true;
	for (enum card_property i = 0; i < CARD_PROPERTY_COUNT; i++)
		card->properties[i] = kms_property(card->fd, owner_of(route, i), property_names[i], NULL);
}

/* In rising order of how much it says about why there is no picture. */
enum verdict { NOT_A_DISPLAY, NO_SCREEN, OBSTRUCTED, USABLE };

static enum verdict explain_failed_open(const char *path, int cause, struct error *error)
{
	struct stat status;

	if (cause != EACCES && cause != EPERM) {
		error_set(error, ERROR_SYSTEM, "%s", g_strerror(cause));
		return NO_SCREEN;
	}
	/* A new card belongs to root alone for a moment. */
	if (stat(path, &status) == 0 && status.st_gid == 0)
		error_set(error, ERROR_SYSTEM, "udev has not given it a group yet");
	else
		error_set(error, ERROR_SYSTEM, "%s; join the groups video and render", g_strerror(cause));
	return OBSTRUCTED;
}

static enum verdict examine(int fd, const struct display_options *options, struct route *route,
                            struct error *error)
{
	if (drmSetClientCap(fd, DRM_CLIENT_CAP_ATOMIC, 1) != 0) {
		error_set(error, ERROR_SYSTEM, "no atomic modesetting");
		return NOT_A_DISPLAY;
	}
	if (!route_find(fd, options, route, error))
		return NO_SCREEN;
	if (!drmIsMaster(fd)) {
		error_set(error, ERROR_SYSTEM,
		          "another program, such as a desktop or a splash screen, has the display");
		return OBSTRUCTED;
	}
	return USABLE;
}

/* Only opening a card that has no master makes an unprivileged process its master, so a card that
 * cannot be used now is closed, not kept for later. */
static enum verdict try_card(const char *path, const struct display_options *options,
                             struct card **card, struct error *error)
{
	const int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
	struct route route;
	const enum verdict verdict =
		fd < 0 ? explain_failed_open(path, errno, error) : examine(fd, options, &route, error);

	if (verdict == USABLE) {
		*card = g_new(struct card, 1);
		**card = (struct card){.fd = fd, .path = g_strdup(path)};
		take_route(*card, &route);
	} else {
		error_prefix(error, "%s", path);
		if (fd >= 0)
			close(fd);
	}
	return verdict;
}

struct card *card_find(const struct display_options *options, bool *worth_retrying,
                       struct error *error)
{
	struct card *card = NULL;
	enum verdict best = NOT_A_DISPLAY;
	glob_t paths = {0};

	error_set(error, ERROR_SYSTEM, "there is no display device in " DRM_DIR_NAME);
	glob(options->device ? options->device : DRM_DIR_NAME "/card[0-9]*",
	     options->device ? GLOB_NOCHECK : 0, NULL, &paths);
	for (size_t i = 0; !card && i < paths.gl_pathc; i++) {
		struct error reason;
		const enum verdict verdict = try_card(paths.gl_pathv[i], options, &card, &reason);
		if (!card && verdict >= best) {
			best = verdict;
			*error = reason;
		}
	}
	globfree(&paths);
	*worth_retrying = best == OBSTRUCTED;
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

void card_close(struct card *card)
{
	close(card->fd);
	g_free(card->path);
	g_free(card);
}

bool card_reroute(struct card *card, const struct display_options *options)
{
	struct route route;
	struct error error;
	if (!route_find(card->fd, options, &route, &error))
		return false;
	if (!route_equal(&route, &card->route))
		take_route(card, &route);
	return true;
}

static void remove_framebuffer(struct gbm_bo *buffer, void *id)
{
	drmModeRmFB(gbm_device_get_fd(gbm_bo_get_device(buffer)), GPOINTER_TO_UINT(id));
}

/* A surface rotates a few buffers, and each keeps its framebuffer for life. Returns 0 on failure.
 */
static uint32_t framebuffer_of(const struct card *card, struct gbm_bo *buffer)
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
	     drmModeAddFB2WithModifiers(card->fd, width, height, SCANOUT_FORMAT, handles, pitches,
	                                offsets, modifiers, &id, DRM_MODE_FB_MODIFIERS) != 0) &&
	    drmModeAddFB2(card->fd, width, height, SCANOUT_FORMAT, handles, pitches, offsets, &id, 0) !=
	        0)
		return 0;

	gbm_bo_set_user_data(buffer, GUINT_TO_POINTER(id), remove_framebuffer);
	return id;
}

static void switch_off(const struct card *card, drmModeAtomicReq *request, uint32_t object,
                       const char *name)
{
	drmModeAtomicAddProperty(request, object, kms_property(card->fd, object, name, NULL), 0);
}

/* The console or a splash screen may hold our CRTC on another connector, or have left a cursor
 * over it. */
static void switch_off_the_rest(const struct card *card, drmModeAtomicReq *request)
{
	drmModeRes *resources = drmModeGetResources(card->fd);
	drmModePlaneRes *planes = drmModeGetPlaneResources(card->fd);

	for (int i = 0; resources && i < resources->count_connectors; i++)
		if (resources->connectors[i] != card->route.connector)
			switch_off(card, request, resources->connectors[i], "CRTC_ID");
	for (int i = 0; resources && i < resources->count_crtcs; i++) {
		if (resources->crtcs[i] != card->route.crtc) {
			switch_off(card, request, resources->crtcs[i], "ACTIVE");
			switch_off(card, request, resources->crtcs[i], "MODE_ID");
		}
	}
	for (uint32_t i = 0; planes && i < planes->count_planes; i++) {
		if (planes->planes[i] != card->route.plane) {
			switch_off(card, request, planes->planes[i], "FB_ID");
			switch_off(card, request, planes->planes[i], "CRTC_ID");
		}
	}
	drmModeFreePlaneResources(planes);
	drmModeFreeResources(resources);
}

static void describe_modeset(const struct card *card, drmModeAtomicReq *request, uint32_t mode_blob)
{
	const struct route *route = &card->route;
	const uint64_t width = route->mode.hdisplay, height = route->mode.vdisplay;
	const uint64_t values[CARD_PROPERTY_COUNT] = {
		[CONNECTOR_CRTC_ID] = route->crtc,
		[CRTC_MODE_ID] = mode_blob,
		[CRTC_ACTIVE] = 1,
		[PLANE_CRTC_ID] = route->crtc,
		[PLANE_SRC_W] = width << 16,
		[PLANE_SRC_H] = height << 16,
		[PLANE_CRTC_W] = width,
		[PLANE_CRTC_H] = height,
	};

	switch_off_the_rest(card, request);
	for (enum card_property i = 0; i < CARD_PROPERTY_COUNT; i++)
		if (i != PLANE_FB_ID)
			drmModeAtomicAddProperty(request, owner_of(route, i), card->properties[i], values[i]);
}

/* Returns 0 or a negative errno. A modeset blocks and asks for no event: the kernel refuses one
 * for a CRTC that stays off. */
static int commit(struct card *card, uint32_t framebuffer)
{
	drmModeAtomicReq *request = drmModeAtomicAlloc();
	const uint32_t flags = card->needs_modeset
	                           ? DRM_MODE_ATOMIC_ALLOW_MODESET
	                           : DRM_MODE_ATOMIC_NONBLOCK | DRM_MODE_PAGE_FLIP_EVENT;
	uint32_t mode_blob = 0;

	if (card->needs_modeset) {
		drmModeCreatePropertyBlob(card->fd, &card->route.mode, sizeof(card->route.mode),
		                          &mode_blob);
		describe_modeset(card, request, mode_blob);
	}
	drmModeAtomicAddProperty(request, card->route.plane, card->properties[PLANE_FB_ID],
	                         framebuffer);
	const int result = drmModeAtomicCommit(card->fd, request, flags, card);

	if (mode_blob)
		drmModeDestroyPropertyBlob(card->fd, mode_blob);
	drmModeAtomicFree(request);
	return result;
}

/* The old buffer is free only once its successor is on the screen. */
static void advance_buffers(struct card *card)
{
	release_scanout(&card->current);
	card->current = card->queued;
	card->queued = (struct scanout){0};
}

bool card_present(struct card *card, struct surface *surface, struct error *error)
{
	struct gbm_bo *buffer = surface_take_buffer(surface, error);
	if (!buffer)
		return false;
	card->queued = (struct scanout){surface_ref(surface), buffer};

	const uint32_t framebuffer = framebuffer_of(card, buffer);
	const int result = framebuffer ? commit(card, framebuffer) : -errno;
	if (result != 0) {
		release_scanout(&card->queued);
		return fail(error, ERROR_SYSTEM, "%s refused the %s: %s", card->path,
		            !framebuffer          ? "buffer"
		            : card->needs_modeset ? "mode"
		                                  : "frame",
		            g_strerror(-result));
	}
	if (card->needs_modeset)
		advance_buffers(card);
	card->needs_modeset = false;
	return true;
}

static void on_flip(int fd, unsigned sequence, unsigned seconds, unsigned microseconds, void *card)
{
	if (card_flip_pending(card))
		advance_buffers(card);
}

bool card_dispatch(struct card *card, struct error *error)
{
	drmEventContext context = {.version = 2, .page_flip_handler = on_flip};
	return drmHandleEvent(card->fd, &context) == 0 || errno == EAGAIN ||
	       fail(error, ERROR_SYSTEM, "cannot read from %s: %s", card->path, g_strerror(errno));
}
