#include "output/mode.h"

/* A Pi cannot fill more than this at 60 Hz. Screens up to 1920x1200 are close enough to be left in
 * their own mode, which is sharper. */
enum { FULL_HD_LONG = 1920, FULL_HD_SHORT = 1080, MOST_NATIVE_PIXELS = 1920 * 1200 };

double mode_refresh(const drmModeModeInfo *mode)
{
	const double fields = mode->flags & DRM_MODE_FLAG_INTERLACE ? 2 : 1;
	const double refresh = fields * mode->clock * 1000 / ((double)mode->htotal * mode->vtotal);
	return refresh >= 1 && refresh <= 1000 ? refresh : 60;
}

/* The best mode of that size, or NULL. */
static const drmModeModeInfo *mode_of_size(const drmModeConnector *connector, struct size size,
                                           double refresh)
{
	const drmModeModeInfo *best = NULL;
	double least_fault = INFINITY;

	for (const drmModeModeInfo *mode = connector->modes;
	     mode < connector->modes + connector->count_modes; mode++) {
		const double fault = fabs(mode_refresh(mode) - refresh) +
		                     (mode->flags & DRM_MODE_FLAG_INTERLACE ? 1000 : 0) +
		                     (mode->type & DRM_MODE_TYPE_PREFERRED ? 0 : 0.001);
		if (size_equal(mode_size(mode), size) && fault < least_fault) {
			least_fault = fault;
			best = mode;
		}
	}
	return best;
}

/* The kernel's video= option comes first: it is how a screen with a wrong EDID, or none, is given
 * its mode. */
static const drmModeModeInfo *preferred_mode(const drmModeConnector *connector)
{
	static const uint32_t types[] = {DRM_MODE_TYPE_USERDEF, DRM_MODE_TYPE_PREFERRED};

	for (size_t type = 0; type < G_N_ELEMENTS(types); type++)
		for (int i = 0; i < connector->count_modes; i++)
			if (connector->modes[i].type & types[type])
				return &connector->modes[i];
	return connector->modes;
}

static int64_t pixels(struct size size)
{
	return (int64_t)size.width * size.height;
}

/* How many times too large it is for 1080p, lying or standing. */
static double excess(struct size size)
{
	return MAX((double)MAX(size.width, size.height) / FULL_HD_LONG,
	           (double)MIN(size.width, size.height) / FULL_HD_SHORT);
}

static bool same_shape(struct size a, struct size b)
{
	return fabs((double)a.width * b.height / ((double)a.height * b.width) - 1) < 0.02;
}

/* The largest size within 1080p that has a mode; of that shape, unless it is NULL. Zero if none. */
static struct size largest_modest_size(const drmModeConnector *connector, const struct size *shape)
{
	struct size best = {0};
	for (int i = 0; i < connector->count_modes; i++) {
		const struct size size = mode_size(&connector->modes[i]);
		if (excess(size) <= 1 && pixels(size) > pixels(best) &&
		    !(connector->modes[i].flags & DRM_MODE_FLAG_INTERLACE) &&
		    (!shape || same_shape(size, *shape)))
			best = size;
	}
	return best;
}

static struct mode_choice unscaled(const drmModeModeInfo *mode)
{
	return (struct mode_choice){*mode, mode_size(mode)};
}

/* Best is to let the screen scale, then the plane. A stretched picture is the last resort. */
static struct mode_choice tame(const drmModeConnector *connector, const drmModeModeInfo *native,
                               double refresh, bool may_scale)
{
	const struct size full = mode_size(native);
	struct size size = largest_modest_size(connector, &full);

	if (!size.width && may_scale)
		return (struct mode_choice){
			*native,
			{(int)lround(full.width / excess(full)), (int)lround(full.height / excess(full))}};
	if (!size.width)
		size = largest_modest_size(connector, NULL);
	return unscaled(size.width ? mode_of_size(connector, size, refresh) : native);
}

/* A size that the screen lacks gives way to the default: some picture beats none. */
struct mode_choice mode_choose(const drmModeConnector *connector,
                               const struct display_options *options, bool may_scale)
{
	const drmModeModeInfo *preferred = preferred_mode(connector);
	const bool any_refresh = options->refresh <= 0;
	const double refresh = any_refresh ? mode_refresh(preferred) : options->refresh;

	/* A 4K mode is often held to 30 Hz by the link, which a smaller one need not be. */
	const bool large = pixels(mode_size(preferred)) > MOST_NATIVE_PIXELS;
	const double other_refresh = large && any_refresh ? 60 : refresh;

	const drmModeModeInfo *asked =
		mode_of_size(connector, size_turned(options->size, options->quarter_turns), other_refresh);
	if (asked)
		return unscaled(asked);

	const drmModeModeInfo *native = mode_of_size(connector, mode_size(preferred), refresh);
	return large ? tame(connector, native, other_refresh, may_scale) : unscaled(native);
}
