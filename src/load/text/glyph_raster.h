/* Draws glyphs with FreeType, outlines them, and paints them into textures. */
#pragma once

#include "load/text/shaping.h"
#include "scene/material.h"

/* They are sRGB with straight alpha. */
struct text_colors {
	vec4s fill, outline;
};

/* A texel is 1 / `scale` pixels of the text, and the top left one is that many from its corner. */
struct canvas_area {
	int left, top;
	struct size size;
	double scale;
};

/* It owns its layers, which have their top row first. */
struct canvas {
	struct canvas_area area;
	int pixels;        /* to the em */
	uint8_t *letters;  /* a byte of coverage for each texel */
	uint8_t *outlines; /* the same, or NULL */
	uint8_t *emoji;    /* premultiplied RGBA of the glyphs that have their own colours, or NULL */
};

/* `outline` is in pixels of the text. */
void canvas_init(struct canvas *canvas, const struct shaped_text *shaped, struct canvas_area area,
                 float outline);
void canvas_finish(struct canvas *canvas);

int64_t canvas_memory(const struct canvas *canvas);

/* Whether it has only plain letters. Its textures are then white, whatever the colours. */
static inline bool canvas_is_white(const struct canvas *canvas)
{
	return !canvas->outlines && !canvas->emoji;
}

/* Returns a reference to a texture of the part that begins at that texel. */
struct texture *canvas_paint(const struct canvas *canvas, int left, int top, struct size size,
                             const struct text_colors *colors);
