/* Pixels as a GPU hands them over, and the files that are made from them. Safe on any thread. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "scene/render_settings.h"

enum picture_format { PICTURE_PNG, PICTURE_RGB };
extern const char *const picture_format_names[];

/* RGBA, bottom row first, and turned clockwise as it is on the screen. */
struct picture {
	GBytes *pixels;   /* a reference */
	struct size size; /* upright */
	int quarter_turns;
};

/* Upright and top row first. Returns NULL on failure. */
GBytes *picture_encode(const struct picture *picture, enum picture_format format,
                       struct error *error);

bool picture_save(const struct picture *picture, const char *png_path, struct error *error);

/* Copies an unturned picture into larger pixels of the same kind, `top` rows below their top. */
void picture_paste(const struct picture *picture, uint8_t *pixels, struct size size, int left,
                   int top);
