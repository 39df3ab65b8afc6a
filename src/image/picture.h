/* Holds pixels read back from the GPU, and encodes them as PNG or raw RGB, on any thread. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "scene/render_settings.h"

enum picture_format { PICTURE_PNG, PICTURE_RGB };
extern const char *const picture_format_names[];

/* The pixels are RGBA, bottom row first, and rotated clockwise as they are on the screen. */
struct picture {
	GBytes *pixels;   /* The picture holds a reference. */
	struct size size; /* The size of the upright picture. */
	int quarter_turns;
};

/* Encodes the picture upright and top row first. Returns NULL on failure. */
GBytes *picture_encode(const struct picture *picture, enum picture_format format,
                       struct error *error);

bool picture_save(const struct picture *picture, const char *png_path, struct error *error);

/* Copies an unrotated picture into a larger buffer of the same format, `top` rows from its top. */
void picture_paste(const struct picture *picture, uint8_t *pixels, struct size size, int left,
                   int top);
