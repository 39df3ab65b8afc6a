/* The steps by which a picture is made cheaper when time or GPU memory is short. */
#pragma once

#include "render/renderer.h"

/* A saving is one reduction of quality. They are made in this order, and a mask has a bit each. */
enum saving {
	SAVING_ANTIALIAS,
	SAVING_SHADING,
	SAVING_SHADOWS,
	SAVING_SOME_PIXELS,
	SAVING_FRAME_RATE, /* A frame is shown at every second vblank. */
	SAVING_MOST_PIXELS,
	SAVING_COUNT,
};

enum { SAVINGS_OF_PIXELS = 1 << SAVING_SOME_PIXELS | 1 << SAVING_MOST_PIXELS };

static inline bool saves(unsigned savings, enum saving saving)
{
	return savings & 1U << saving;
}

/* These masks say which savings the settings and the screen leave open. */
struct quality_rules {
	unsigned off;        /* The settings have made these already. */
	unsigned automatic;  /* The settings leave these to `auto`. */
	unsigned for_memory; /* These are allowed despite the settings if no picture would fit. */
	unsigned needless;   /* The scene has nothing that these would make cheaper. */
	bool textures_shrink;
};

/* Returns whether simple shading could make any drawable cheaper, even one that is hidden. */
bool quality_can_simplify_shading(const struct scene *scene);

struct quality_rules quality_rules(const struct view *view, const struct display_options *display,
                                   bool screen_scales, double refresh);

/* Returns a shallow copy of the scene with its render options turned down. */
struct view quality_reduce(const struct view *view, unsigned savings);

/* Returns the `coarseness` for struct viewport. */
int quality_coarseness(unsigned savings);

/* Returns the number of vblanks from one frame to the next. */
int quality_swap_interval(unsigned savings);

/* Returns a text such as "no antialiasing, no shadows", or NULL for none. The caller frees it. */
char *quality_describe(unsigned savings);
