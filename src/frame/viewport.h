/* Maps a picture onto the surface that it is drawn on: rotated, scaled down or cut into strips. */
#pragma once

#include "scene/render_settings.h"

struct viewport {
	struct size size;  /* The picture's size in pixels, as the viewer sees it. */
	int quarter_turns; /* Clockwise turns, made by the projection since VC4's planes cannot. */
	int coarseness; /* The quarters taken off each side's length; the screen scales it back up. */

	/* Only these rows are drawn, onto a surface of that height. They are counted from the bottom,
	 * and a count of 0 means all of them. */
	struct strip {
		int first, count;
	} strip;
};

/* Returns the size of a surface that holds all rows. */
static inline struct size viewport_surface_size(struct viewport viewport)
{
	const struct size full = size_turned(viewport.size, viewport.quarter_turns);
	return (struct size){full.width - full.width * viewport.coarseness / 4,
	                     full.height - full.height * viewport.coarseness / 4};
}

/* Returns the size of the surface that is drawn on. */
static inline struct size viewport_strip_size(struct viewport viewport)
{
	const struct size whole = viewport_surface_size(viewport);
	return (struct size){whole.width, viewport.strip.count ?: whole.height};
}

/* Returns a projection that is rotated for the surface. */
mat4s viewport_turn(struct viewport viewport, mat4s projection);

/* Returns the matrix from pixels, with y upwards from the top left corner, to clip space. */
mat4s viewport_pixel_projection(struct viewport viewport);

/* Returns where a part of the picture lies on the surface, from the surface's bottom left. */
struct rectangle viewport_scissor(struct viewport viewport, struct rectangle part);
