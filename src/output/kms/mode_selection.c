#include "output/kms/mode_selection.h"

/* A Pi cannot fill more than this at 60 Hz. Screens up to 1920x1200 are close enough to be left in
 * their own mode, which is sharper. */
enum { FULL_HD_LONG = 1920, FULL_HD_SHORT = 1080, MOST_NATIVE_PIXELS = 1920 * 1200 };

/* Many screens run a fraction above 60 Hz, and small panels up to a tenth above. The slow rates are
 * those of film, 24 to 30 Hz. */
enum { USUAL_HZ = 60, FAST_HZ = 61, PANEL_HZ = 67, SLOW_HZ = 47 };

/* How well a mode's size suits the screen, best first. It is better to let the screen scale than
 * the plane, and better to let the plane scale than to stretch the picture. */
enum fit { FIT_NATIVE, FIT_SAME_SHAPE, FIT_SCALED, FIT_OTHER_SHAPE, FIT_TOO_LARGE };

/* Two modes are compared by each of these in turn. The lower value wins. */
enum criterion {
	BY_REFUSAL,
	BY_ASKED_SIZE,
	BY_SPEED_LIMIT,
	BY_FAULT,
	BY_FIT,
	BY_AREA,
	BY_FORCED_SPEED,
	BY_INTERLACING,
	BY_REFRESH,
	BY_PREFERENCE,
	CRITERION_COUNT,
};

struct mode_rank {
	double by[CRITERION_COUNT];
};

static bool is_interlaced(const drmModeModeInfo *mode)
{
	return mode->flags & DRM_MODE_FLAG_INTERLACE;
}

double mode_refresh(const drmModeModeInfo *mode)
{
	const double fields = is_interlaced(mode) ? 2 : 1;
	const double refresh = fields * mode->clock * 1000 / ((double)mode->htotal * mode->vtotal);
	return refresh >= 1 && refresh <= 1000 ? refresh : USUAL_HZ;
}

bool mode_is_listed(const drmModeModeInfo *mode, const mode_list *list)
{
	array_for_each(other, list)
		if (size_equal(mode_size(mode), mode_size(other)) &&
		    is_interlaced(mode) == is_interlaced(other) &&
		    fabs(mode_refresh(mode) - mode_refresh(other)) < 0.5)
			return true;
	return false;
}

/* The kernel's video= option comes first: it is how a screen with a wrong EDID, or none, is given
 * its mode. The result is NULL if the driver has pruned the preferred mode, as a stock Pi 4 does
 * with 4K at 60 Hz. The first mode is then merely the largest, and says nothing of the screen. */
static const drmModeModeInfo *preferred_mode(const drmModeConnector *connector)
{
	static const uint32_t types[] = {DRM_MODE_TYPE_USERDEF, DRM_MODE_TYPE_PREFERRED};

	for (size_t type = 0; type < G_N_ELEMENTS(types); type++)
		for (int i = 0; i < connector->count_modes; i++)
			if (connector->modes[i].type & types[type])
				return &connector->modes[i];
	return NULL;
}

static double area(struct size size)
{
	return (double)size.width * size.height;
}

static bool is_large(struct size size)
{
	return area(size) > MOST_NATIVE_PIXELS;
}

/* Returns the factor by which the size exceeds 1080p, in landscape or in portrait. */
static double excess(struct size size)
{
	return MAX((double)MAX(size.width, size.height) / FULL_HD_LONG,
	           (double)MIN(size.width, size.height) / FULL_HD_SHORT);
}

static bool same_shape(struct size a, struct size b)
{
	return fabs((double)a.width * b.height / ((double)a.height * b.width) - 1) < 0.02;
}

/* Pixels beyond the screen's own would be drawn for nothing. */
static double ideal_area(const drmModeModeInfo *preferred)
{
	const double full_hd = FULL_HD_LONG * FULL_HD_SHORT;
	return preferred ? MIN(area(mode_size(preferred)), full_hd) : full_hd;
}

/* A coarse mode gives a large screen less than half the pixels that a Pi could draw for it. */
static bool is_coarse(struct size size, const drmModeModeInfo *preferred)
{
	return is_large(mode_size(preferred)) && area(size) < ideal_area(preferred) / 2;
}

static enum fit fit_of(struct size size, const drmModeModeInfo *preferred, bool may_scale)
{
	const bool keeps_shape = preferred && same_shape(size, mode_size(preferred));

	if (preferred && size_equal(size, mode_size(preferred)) && !is_large(size))
		return FIT_NATIVE;
	if (excess(size) <= 1)
		return keeps_shape ? FIT_SAME_SHAPE : FIT_OTHER_SHAPE;
	return keeps_shape && may_scale ? FIT_SCALED : FIT_TOO_LARGE;
}

/* A large screen's preferred mode is often held to 30 Hz by the link, which a smaller mode need not
 * be. */
static double auto_refresh(const drmModeModeInfo *preferred)
{
	return preferred && !is_large(mode_size(preferred)) && mode_refresh(preferred) < FAST_HZ
	           ? mode_refresh(preferred)
	           : USUAL_HZ;
}

/* Returns a penalty. A jerky (interlaced or slow) mode is the worst, unless the screen prefers it.
 * A large screen's jerky preferred mode and its coarse modes get a smaller penalty. */
static int picture_fault(const drmModeModeInfo *mode, const drmModeModeInfo *preferred,
                         bool is_auto, bool may_scale)
{
	const bool is_jerky = is_interlaced(mode) || (is_auto && mode_refresh(mode) < SLOW_HZ);

	if (is_jerky && mode != preferred)
		return 2;
	return is_jerky ? is_large(mode_size(mode))
	                : may_scale && preferred && is_coarse(mode_size(mode), preferred);
}

static struct mode_rank rank_mode(const drmModeModeInfo *mode, const drmModeModeInfo *preferred,
                                  const struct mode_constraints *constraints)
{
	const struct size size = mode_size(mode);
	const double refresh = mode_refresh(mode);
	const bool is_auto = constraints->refresh <= 0;
	const bool is_native = preferred && size_equal(size, mode_size(preferred));
	const enum fit fit = fit_of(size, preferred, constraints->may_scale);

	/* A screen that needs video=, or a panel that runs a little fast, may show no other size. So
	 * its size outranks the limit on the refresh rate. */
	const bool is_forced =
		is_native && (preferred->type & DRM_MODE_TYPE_USERDEF || refresh < PANEL_HZ);
	const bool is_fast = is_auto && refresh >= FAST_HZ;

	return (struct mode_rank){{
		[BY_REFUSAL] = mode_is_listed(mode, &constraints->refused),
		[BY_ASKED_SIZE] = !size_equal(size, constraints->size),
		[BY_SPEED_LIMIT] = is_fast && !is_forced,
		[BY_FAULT] = picture_fault(mode, preferred, is_auto, constraints->may_scale),
		[BY_FIT] = fit,
		[BY_AREA] = is_native ? 0 : fabs(area(size) - ideal_area(preferred)),
		[BY_FORCED_SPEED] = is_fast,
		[BY_INTERLACING] = is_interlaced(mode),
		[BY_REFRESH] = fabs(refresh - (is_auto ? auto_refresh(preferred) : constraints->refresh)),
		[BY_PREFERENCE] = mode != preferred,
	}};
}

static bool outranks(const struct mode_rank *a, const struct mode_rank *b)
{
	for (int i = 0; i < CRITERION_COUNT; i++)
		if (a->by[i] != b->by[i])
			return a->by[i] < b->by[i];
	return false;
}

static struct size buffer_for(struct size size, const struct mode_constraints *constraints)
{
	if (!constraints->may_scale || !is_large(size) || size_equal(size, constraints->size))
		return size;
	return (struct size){(int)lround(size.width / excess(size)),
	                     (int)lround(size.height / excess(size))};
}

struct mode_choice mode_choose(const drmModeConnector *connector,
                               struct mode_constraints constraints)
{
	const drmModeModeInfo *preferred = preferred_mode(connector), *best = connector->modes;
	struct mode_rank best_rank = rank_mode(best, preferred, &constraints);

	for (int i = 1; i < connector->count_modes; i++) {
		const struct mode_rank rank = rank_mode(&connector->modes[i], preferred, &constraints);
		if (outranks(&rank, &best_rank)) {
			best = &connector->modes[i];
			best_rank = rank;
		}
	}
	return (struct mode_choice){*best, buffer_for(mode_size(best), &constraints)};
}
