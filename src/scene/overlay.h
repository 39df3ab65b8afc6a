/* Text, images and rectangles on top of the picture, as the config file describes them. */
#pragma once

#include "scene/look.h"

/* In reading order, so that the column is `place % 3` and the row `place / 3`. */
enum place { PLACE_TOP_LEFT, PLACE_CENTER = 4, PLACE_COUNT = 9 };
enum alignment { ALIGN_LEFT, ALIGN_CENTER, ALIGN_RIGHT };

/* Lengths are pixels of the upright picture, with y downwards. */
struct overlay {
	char *text;
	float font_size;
	enum alignment align;
	struct optional_color background;
	float padding;

	vec2s size; /* zero to fit the text or the image */
	vec3s color;
	float opacity;

	enum place anchor;
	vec2s position;
	vec3s offset; /* from a parent node, in the world */
	float degrees, scale;
	struct size fit; /* the picture that the lengths are meant for; zero for any */
};
