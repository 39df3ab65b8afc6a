/* Chooses one of a screen's video modes, and the size of the buffer to draw for it. */
#pragma once

#include <xf86drmMode.h>

#include "base/array.h"
#include "scene/render_settings.h"

typedef ARRAY(drmModeModeInfo) mode_list;

struct mode_constraints {
	struct size size;  /* The wanted size, as it is scanned out; zero for auto. */
	double refresh;    /* The wanted rate in Hz; 0 or less for auto. */
	bool may_scale;    /* The plane can scale a smaller buffer up. */
	mode_list refused; /* The list is borrowed. Its modes are chosen only if no other is left. */
};

struct mode_choice {
	drmModeModeInfo mode;
	struct size buffer; /* It is smaller than the mode if the plane is to scale it. */
};

/* The connector must have a mode. docs/screens.md gives the order of preference. */
struct mode_choice mode_choose(const drmModeConnector *connector,
                               struct mode_constraints constraints);

/* Modes that differ only in their blanking, or as 59.94 Hz does from 60, count as the same. */
bool mode_is_listed(const drmModeModeInfo *mode, const mode_list *list);

/* Returns the rate in Hz, computed from the timings because `vrefresh` is rounded. */
double mode_refresh(const drmModeModeInfo *mode);

static inline struct size mode_size(const drmModeModeInfo *mode)
{
	return (struct size){mode->hdisplay, mode->vdisplay};
}
