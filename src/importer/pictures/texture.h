/* Decodes picture files into upright textures, and bleeds colour into their transparent texels. */
#pragma once

#include "image/decode_png.h"
#include "scene/material.h"

/* Reads a PNG, JPEG, WebP or BMP file, scaled down so that no side is over `side`. Returns a
 * reference, or NULL. */
struct texture *texture_decode(GBytes *bytes, const char *path, int side, struct error *error);

/* Does the same for TGA, which has no signature and is found only among models' textures. */
struct texture *texture_decode_targa(GBytes *bytes, const char *path, int side,
                                     struct error *error);

/* Halves both sides of a texture that is not yet shared with another thread. */
void texture_halve(struct texture *texture);

/* Returns a scaled-down copy of RGBA pixels, which the caller frees. */
uint8_t *shrunk_copy(const uint8_t *pixels, struct size from, struct size to);

/* These do what picture_decode_within() does for a PNG. No Exif tag is applied. */
bool jpeg_decode_within(GBytes *bytes, const char *name, int side, struct scaled_picture *scaled,
                        struct error *error);
bool webp_decode_within(GBytes *bytes, const char *name, int side, struct scaled_picture *scaled,
                        struct error *error);
