/* Draws glyphs into one texture, with FreeType. */
#pragma once

#include "asset/text/shape.h"
#include "scene/material.h"

/* The colours are sRGB with straight alpha. */
struct text_paint {
	vec4s color, outline_color;
	float outline; /* in pixels */
};

/* A texel is 1 / `scale` pixels of the text, and the top left one is that many from its corner. */
struct canvas_area {
	int left, top;
	struct size size;
	double scale;
};

/* Returns a reference. With no `paint` the letters are white, for the caller to tint. */
struct texture *canvas_draw(const struct shaped_text *shaped, struct canvas_area area,
                            const struct text_paint *paint);
