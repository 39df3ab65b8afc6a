#include "output/quality.h"

unsigned quality_allowed(const struct render_options *render, bool may_scale)
{
	return (render->antialias == TOGGLE_AUTO) << SAVING_ANTIALIAS |
	       (render->shadows == TOGGLE_AUTO) << SAVING_SHADOWS | may_scale << SAVING_SOME_PIXELS |
	       may_scale << SAVING_MOST_PIXELS;
}

struct render_options quality_reduce(struct render_options render, unsigned savings)
{
	if (saves(savings, SAVING_ANTIALIAS))
		render.antialias = TOGGLE_OFF;
	if (saves(savings, SAVING_SHADOWS))
		render.shadows = TOGGLE_OFF;
	return render;
}

int quality_coarseness(unsigned savings)
{
	return saves(savings, SAVING_MOST_PIXELS) ? 2 : saves(savings, SAVING_SOME_PIXELS);
}

char *quality_describe(unsigned savings)
{
	static const char *const resolutions[] = {NULL, "3/4 resolution", "1/2 resolution"};
	const char *parts[4] = {0}, **next = parts;

	if (saves(savings, SAVING_ANTIALIAS))
		*next++ = "no antialiasing";
	if (saves(savings, SAVING_SHADOWS))
		*next++ = "no shadows";
	*next = resolutions[quality_coarseness(savings)];
	return savings ? g_strjoinv(", ", (char **)parts) : NULL;
}
