/* Sets modes, flips pages and powers screens down through the legacy (non-atomic) KMS API. */
#include "output/kms/card.h"

static int set_power(int fd, uint32_t connector, uint64_t level)
{
	return drmModeConnectorSetProperty(fd, connector, kms_property(fd, connector, "DPMS", NULL),
	                                   level);
}

/* The plane keeps the rotation that the console gave it. */
static void reset_rotation(int fd, uint32_t plane)
{
	const uint32_t property = kms_property(fd, plane, "rotation", NULL);
	if (property)
		drmModeObjectSetProperty(fd, plane, DRM_MODE_OBJECT_PLANE, property, DRM_MODE_ROTATE_0);
}

static int modeset(int fd, const struct route *route, uint32_t framebuffer)
{
	g_autoptr(drmModeRes) resources = drmModeGetResources(fd);
	uint32_t connector = route->connector;
	drmModeModeInfo mode = route->mode;

	for (int i = 0; resources && i < resources->count_crtcs; i++)
		if (resources->crtcs[i] != route->crtc)
			drmModeSetCrtc(fd, resources->crtcs[i], 0, 0, 0, NULL, 0, NULL);
	drmModeSetCursor(fd, route->crtc, 0, 0, 0);
	reset_rotation(fd, route->plane);

	const int result = drmModeSetCrtc(fd, route->crtc, framebuffer, 0, 0, &connector, 1, &mode);
	if (result == 0)
		set_power(fd, connector, DRM_MODE_DPMS_ON);
	return result;
}

static int flip(int fd, const struct route *route, uint32_t framebuffer, void *tag)
{
	return drmModePageFlip(fd, route->crtc, framebuffer, DRM_MODE_PAGE_FLIP_EVENT, tag);
}

static int power_down(int fd)
{
	g_autoptr(drmModeRes) resources = drmModeGetResources(fd);
	int result = 0;

	for (int i = 0; resources && result == 0 && i < resources->count_connectors; i++)
		result = set_power(fd, resources->connectors[i], DRM_MODE_DPMS_OFF);
	return result;
}

const struct kms_api legacy_api = {modeset, flip, power_down};
