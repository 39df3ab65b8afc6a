/* The way from a plane through a CRTC to a screen, chosen by what is connected. Numbers change
 * between boots, so none is assumed. */
#pragma once

#include "base/error.h"
#include "output/kms/screen.h"

struct route {
	struct screen *screen; /* borrowed from the terms' `screens` */
	uint32_t connector_type;
	uint32_t connector, crtc;
	uint32_t plane, framebuffer_property; /* may be 0 without atomic modesetting */
	drmModeModeInfo mode;
	struct size buffer;
	int quarter_turns; /* how far the picture is turned clockwise in the buffer */
	bool certain;      /* the connector knows that a screen is there */
	char name[CONNECTOR_NAME_SIZE];
};

struct route_constraints {
	bool atomic; /* the descriptor has that capability */
	struct screens *screens;
	const char *card_id;
};

/* Negative if the screen of `a` has the better claim, positive if that of `b` has, else 0. A screen
 * that is certainly there comes first, and of two such, the one that came first. */
int route_compare(const struct route *a, const struct route *b);

/* Of screens with an equal claim, it takes the kernel's first. The error says what is missing. */
bool route_find(int fd, const struct display_options *options, struct route_constraints terms,
                struct route *route, struct error *error);

static inline bool route_scales(const struct route *route)
{
	return !size_equal(route->buffer, mode_size(&route->mode));
}
