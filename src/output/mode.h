/* Which of a screen's modes to use, and how large a picture to draw for it. */
#pragma once

#include "output/kms.h"
#include "scene/look.h"

struct mode_choice {
	drmModeModeInfo mode;
	struct size buffer; /* smaller than the mode where the plane is to scale it */
};

/* The connector must have a mode. */
struct mode_choice mode_choose(const drmModeConnector *connector,
                               const struct display_options *options, bool may_scale);

/* In Hz, from the timings: `vrefresh` is rounded. */
double mode_refresh(const drmModeModeInfo *mode);

static inline struct size mode_size(const drmModeModeInfo *mode)
{
	return (struct size){mode->hdisplay, mode->vdisplay};
}
