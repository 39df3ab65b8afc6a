/* Chooses a card's KMS pipeline (primary plane, CRTC, connector and mode) by what is connected.
 * Object ids change between boots, so none is assumed. */
#pragma once

#include "base/error.h"
#include "output/kms/screen.h"

struct route {
	struct screen *screen; /* It is borrowed from the constraints' `screens`. */
	uint32_t connector_type;
	uint32_t connector, crtc;
	uint32_t plane, framebuffer_property; /* These may be 0 without atomic modesetting. */
	drmModeModeInfo mode;
	struct size buffer;
	int quarter_turns; /* The picture's clockwise rotation in the buffer. */
	bool certain;      /* The connector has detected a screen. */
	char name[CONNECTOR_NAME_SIZE];
};

struct route_constraints {
	bool atomic; /* The descriptor has DRM_CLIENT_CAP_ATOMIC. */
	struct screens *screens;
	const char *card_id;
};

/* Returns a negative number if `a` has the better screen, a positive one if `b` has, else 0. A
 * screen that is certainly there wins, and of two such, the one that was connected first. */
int route_compare(const struct route *a, const struct route *b);

/* Finds the route to the best screen, or the kernel's first in a tie. The error says what is
 * missing. */
bool route_find(int fd, const struct display_options *options, struct route_constraints constraints,
                struct route *route, struct error *error);

static inline bool route_scales(const struct route *route)
{
	return !size_equal(route->buffer, mode_size(&route->mode));
}
