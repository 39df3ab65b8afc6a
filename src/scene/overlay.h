/* Text, images and rectangles on top of the picture, as the config file describes them. */
#pragma once

#include "scene/render_settings.h"

/* In reading order, so that the column is `place % 3` and the row `place / 3`. */
enum place { PLACE_TOP_LEFT, PLACE_CENTER = 4, PLACE_COUNT = 9 };
enum alignment { ALIGN_LEFT, ALIGN_CENTER, ALIGN_RIGHT };

struct optional_rgba {
	bool given;
	vec4s rgba;
};

/* Lengths are pixels of the upright picture, with y downwards. Colours have straight alpha. */
struct overlay {
	char *text;
	float font_size;
	enum alignment align;
	float outline;
	vec4s outline_color;
	struct optional_rgba background;
	float padding;

	vec2s size; /* zero to fit the text or the image */
	vec4s color;
	float opacity;

	enum place anchor;
	vec2s position;
	vec3s offset; /* from a parent node, in the world */
	float degrees, scale;
	struct size fit; /* the picture that the lengths are meant for; zero for any */
};
