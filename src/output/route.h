/* The way from a plane through a CRTC to a screen, chosen by what is connected. Numbers change
 * between boots, so none is assumed. */
#pragma once

#include <xf86drmMode.h>

#include "base/error.h"
#include "scene/look.h"

struct route {
	uint32_t connector, crtc, plane;
	drmModeModeInfo mode;
	char name[32]; /* such as HDMI-A-1 */
};

/* The descriptor must have the atomic capability. The error says what is missing. */
bool route_find(int fd, const struct display_options *options, struct route *route,
                struct error *error);

bool route_equal(const struct route *a, const struct route *b);

/* In Hz, from the timings: `vrefresh` is rounded. */
double mode_refresh(const drmModeModeInfo *mode);

/* A property's id, or 0, and unless `value` is NULL its value. */
uint32_t kms_property(int fd, uint32_t object, const char *name, uint64_t *value);
