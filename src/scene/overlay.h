/* The settings of a 2D overlay: text, an image or a rectangle drawn on top of the picture. */
#pragma once

#include "scene/render_settings.h"

/* The nine anchors are in reading order, so the column is `place % 3` and the row `place / 3`. */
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

	vec2s size; /* A zero size fits the text or the image. */
	vec4s color;
	float opacity;

	enum place anchor;
	vec2s position;
	vec3s offset; /* The offset from a parent node, in world space. */
	float degrees, scale;
	struct size fit; /* The picture size that the lengths are meant for, or zero for any. */
};
