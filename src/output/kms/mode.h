/* Which of a screen's modes to use, and how large a picture to draw for it. */
#pragma once

#include "base/array.h"
#include "output/kms/drm_util.h"
#include "scene/render_settings.h"

typedef ARRAY(drmModeModeInfo) mode_list;

struct mode_constraints {
	struct size size;  /* as the screen scans it out; zero for auto */
	double refresh;    /* in Hz; 0 or less for auto */
	bool may_scale;    /* the plane can scale a smaller buffer up */
	mode_list refused; /* borrowed; one of these is chosen only if no other mode is left */
};

struct mode_choice {
	drmModeModeInfo mode;
	struct size buffer; /* smaller than the mode where the plane is to scale it */
};

/* The connector must have a mode. docs/screens.md gives the order of preference. */
struct mode_choice mode_choose(const drmModeConnector *connector, struct mode_constraints terms);

/* Modes that differ only in their blanking, or as 59.94 Hz does from 60, count as the same. */
bool mode_is_listed(const drmModeModeInfo *mode, const mode_list *list);

/* In Hz, from the timings: `vrefresh` is rounded. */
double mode_refresh(const drmModeModeInfo *mode);

static inline struct size mode_size(const drmModeModeInfo *mode)
{
	return (struct size){mode->hdisplay, mode->vdisplay};
}
