/* Sets modes, flips pages and powers screens down through the atomic KMS API. */
#include "output/kms/card.h"

struct atomic_request {
	int fd;
	drmModeAtomicReq *changes;
};

/* A property that the object lacks is left out: the kernel says whether it was needed. */
static void put(struct atomic_request request, uint32_t object, const char *name, uint64_t value)
{
	const uint32_t property = kms_property(request.fd, object, name, NULL);
	if (property)
		drmModeAtomicAddProperty(request.changes, object, property, value);
}

static int submit(struct atomic_request request, uint32_t flags, void *tag)
{
	const int result = drmModeAtomicCommit(request.fd, request.changes, flags, tag);
	drmModeAtomicFree(request.changes);
	return result;
}

/* The console or a splash screen may hold our CRTC on another connector, or have left a cursor
 * over it. */
static void switch_off_the_rest(struct atomic_request request, const struct route *route)
{
	g_autoptr(drmModeRes) resources = drmModeGetResources(request.fd);
	g_autoptr(drmModePlaneRes) planes = drmModeGetPlaneResources(request.fd);

	for (int i = 0; resources && i < resources->count_connectors; i++)
		if (resources->connectors[i] != route->connector)
			put(request, resources->connectors[i], "CRTC_ID", 0);
	for (int i = 0; resources && i < resources->count_crtcs; i++) {
		if (resources->crtcs[i] != route->crtc) {
			put(request, resources->crtcs[i], "ACTIVE", 0);
			put(request, resources->crtcs[i], "MODE_ID", 0);
		}
	}
	for (uint32_t i = 0; planes && i < planes->count_planes; i++) {
		if (planes->planes[i] != route->plane) {
			put(request, planes->planes[i], "FB_ID", 0);
			put(request, planes->planes[i], "CRTC_ID", 0);
		}
	}
}

static void fill_screen(struct atomic_request request, const struct route *route,
                        uint32_t framebuffer)
{
	put(request, route->plane, "FB_ID", framebuffer);
	put(request, route->plane, "CRTC_ID", route->crtc);
	put(request, route->plane, "SRC_X", 0);
	put(request, route->plane, "SRC_Y", 0);
	put(request, route->plane, "SRC_W", (uint64_t)route->buffer.width << 16);
	put(request, route->plane, "SRC_H", (uint64_t)route->buffer.height << 16);
	put(request, route->plane, "CRTC_X", 0);
	put(request, route->plane, "CRTC_Y", 0);
	put(request, route->plane, "CRTC_W", route->mode.hdisplay);
	put(request, route->plane, "CRTC_H", route->mode.vdisplay);
	/* The plane keeps what the console or a splash screen last set. */
	put(request, route->plane, "rotation", DRM_MODE_ROTATE_0);
	put(request, route->plane, "alpha", UINT16_MAX);
}

static int modeset(int fd, const struct route *route, uint32_t framebuffer)
{
	uint32_t mode_blob = 0;
	int result = drmModeCreatePropertyBlob(fd, &route->mode, sizeof(route->mode), &mode_blob);
	if (result != 0)
		return result;

	const struct atomic_request request = {fd, drmModeAtomicAlloc()};
	switch_off_the_rest(request, route);
	put(request, route->connector, "CRTC_ID", route->crtc);
	/* If the link status was bad, this makes the driver train the link again. */
	put(request, route->connector, "link-status", DRM_MODE_LINK_STATUS_GOOD);
	put(request, route->crtc, "MODE_ID", mode_blob);
	put(request, route->crtc, "ACTIVE", 1);
	fill_screen(request, route, framebuffer);

	result = submit(request, DRM_MODE_ATOMIC_ALLOW_MODESET, NULL);
	drmModeDestroyPropertyBlob(fd, mode_blob);
	return result;
}

static int flip(int fd, const struct route *route, uint32_t framebuffer, void *tag)
{
	const struct atomic_request request = {fd, drmModeAtomicAlloc()};
	drmModeAtomicAddProperty(request.changes, route->plane, route->framebuffer_property,
	                         framebuffer);
	return submit(request, DRM_MODE_ATOMIC_NONBLOCK | DRM_MODE_PAGE_FLIP_EVENT, tag);
}

static int power_down(int fd)
{
	g_autoptr(drmModeRes) resources = drmModeGetResources(fd);
	const struct atomic_request request = {fd, drmModeAtomicAlloc()};

	for (int i = 0; resources && i < resources->count_crtcs; i++)
		put(request, resources->crtcs[i], "ACTIVE", 0);
	return submit(request, DRM_MODE_ATOMIC_ALLOW_MODESET, NULL);
}

const struct kms_api atomic_api = {modeset, flip, power_down};
