#include "output/quality.h"

/* Half of a lower refresh rate would be under a film's 24 frames a second. */
#define LEAST_REFRESH_TO_HALVE 47.9

/* MSAA counts as off where jittered exposures take its place. */
static unsigned set_to(const struct view *view, enum toggle value)
{
	const enum toggle msaa = view_wants_msaa(view) ? view->render.antialias : TOGGLE_OFF;
	return (msaa == value) << SAVING_ANTIALIAS | (view->render.shadows == value) << SAVING_SHADOWS;
}

bool quality_can_simplify_shading(const struct scene *scene)
{
	array_for_each(drawable, &scene->drawables) {
		const struct material *material = &drawable->material;

		if (drawable->mesh && material->shading != SHADING_UNLIT &&
		    (material->shading == SHADING_PBR || material_has_normal_map(material) ||
		     (material->shading == SHADING_BLINN_PHONG && scene->surroundings.environment)))
			return true;
	}
	return false;
}

struct quality_rules quality_rules(const struct view *view, const struct display_options *display,
                                   bool screen_scales, double refresh)
{
	const unsigned pixels = screen_scales ? SAVINGS_OF_PIXELS : 0;
	const bool halves = display->refresh == REFRESH_AUTO && refresh >= LEAST_REFRESH_TO_HALVE;
	const enum shading_quality shading = view->render.shading;

	return (struct quality_rules){
		.off = set_to(view, TOGGLE_OFF) | (shading == SHADING_SIMPLE) << SAVING_SHADING,
		.automatic = set_to(view, TOGGLE_AUTO) | (display->size.width ? 0 : pixels) |
	                 (shading == SHADING_AUTO) << SAVING_SHADING | halves << SAVING_FRAME_RATE,
		.for_memory = set_to(view, TOGGLE_AUTO) | set_to(view, TOGGLE_ON) | pixels,
		.needless = !quality_can_simplify_shading(view->scene) << SAVING_SHADING,
		.textures_shrink = true,
	};
}

struct view quality_reduce(const struct view *view, unsigned savings)
{
	struct view reduced = *view;
	if (saves(savings, SAVING_ANTIALIAS))
		reduced.render.antialias = TOGGLE_OFF;
	if (saves(savings, SAVING_SHADING))
		reduced.render.shading = SHADING_SIMPLE;
	if (saves(savings, SAVING_SHADOWS))
		reduced.render.shadows = TOGGLE_OFF;
	return reduced;
}

int quality_coarseness(unsigned savings)
{
	return saves(savings, SAVING_MOST_PIXELS) ? 2 : saves(savings, SAVING_SOME_PIXELS);
}

int quality_swap_interval(unsigned savings)
{
	return saves(savings, SAVING_FRAME_RATE) ? 2 : 1;
}

char *quality_describe(unsigned savings)
{
	static const char *const resolutions[] = {NULL, "3/4 resolution", "1/2 resolution"};
	const char *parts[SAVING_COUNT + 1] = {0}, **next = parts;

	if (saves(savings, SAVING_ANTIALIAS))
		*next++ = "no antialiasing";
	if (saves(savings, SAVING_SHADING))
		*next++ = "simple shading";
	if (saves(savings, SAVING_SHADOWS))
		*next++ = "no shadows";
	if (savings & SAVINGS_OF_PIXELS)
		*next++ = resolutions[quality_coarseness(savings)];
	if (saves(savings, SAVING_FRAME_RATE))
		*next = "1/2 frame rate";
	return savings ? g_strjoinv(", ", (char **)parts) : NULL;
}
