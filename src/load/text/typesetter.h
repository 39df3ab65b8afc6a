/* Turns text into textures, and keeps those for as long as they are asked for. */
#pragma once

#include "load/text/glyph_raster.h"

/* The pointers are borrowed. Lengths are in pixels, before the zoom. */
struct text_request {
	const char *text;
	const struct font *font; /* NULL for the default */
	int pixels;              /* to the em */
	enum alignment align;
	struct size box; /* zero for text that does not wrap */
	float outline, zoom;
	struct text_colors colors;
};

struct text_tile {
	struct texture *texture;
	struct rectangle place; /* in pixels from the top left corner of the lines */
};

/* The tiles reach beyond the lines, for letters that overhang them. There are several where one
 * texture would be too large. */
struct text_image {
	ARRAY(struct text_tile) tiles;
	struct size size; /* of the lines */
	bool overflows;   /* they do not fit the box */
	bool is_white;    /* the caller is to tint it; otherwise it has its colours */
};

struct typesetter;

/* Returns a reference for resource_unref(), or NULL if there is no default font. */
struct typesetter *typesetter_create(struct error *error);

/* The image stays the typesetter's, until a sweep finds that it has not been asked for since the
 * one before. */
const struct text_image *typesetter_set(struct typesetter *typesetter,
                                        const struct text_request *request);
void typesetter_sweep(struct typesetter *typesetter);
