/* Decodes PNG files with libpng, and can scale them down while they are read. */
#pragma once

#include "image/picture.h"

/* The pixels are RGBA, bottom row first. The receiver frees them. */
struct scaled_picture {
	uint8_t *pixels;
	struct size size;
	struct size full_size; /* The picture's size in the file, before scaling. */
};

/* Checks that a file of this size may be decoded. */
bool picture_size_check(struct size size, struct error *error);

/* Decodes any PNG: palette, grey, alpha, 16-bit or interlaced. The file's gamma is ignored. `name`
 * is used in error messages. The caller releases the pixels. */
bool picture_decode(GBytes *png, const char *name, struct picture *picture, struct error *error);

/* Does the same, but scales the picture down as it is read, so that no side is over `side`. */
bool picture_decode_within(GBytes *png, const char *name, int side, struct scaled_picture *scaled,
                           struct error *error);

bool picture_load(const char *path, struct picture *picture, struct error *error);
