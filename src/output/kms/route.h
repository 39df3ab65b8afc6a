/* Chooses a card's KMS pipeline (primary plane, CRTC, connector and mode) by what is connected.
 * Object ids change between boots, so none is assumed. */
#pragma once

#include <xf86drm.h>

#include "base/error.h"
#include "output/kms/screen.h"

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

/* Returns a negative number if `a` has the better screen, a positive one if `b` has, else 0. A
 * screen that is certainly there wins, and of two such, the one that was connected first. */
int route_compare(const struct route *a, const struct route *b);

/* Returns a property's id, or 0 if there is none. Stores its value unless `value` is NULL. */
uint32_t kms_property(int fd, uint32_t object, const char *name, uint64_t *value);

/* Writes the connector's name, such as HDMI-A-1. */
void kms_connector_name(const drmModeConnector *connector, char name[CONNECTOR_NAME_SIZE]);
