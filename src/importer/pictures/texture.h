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

/* Decodes the file of a texture that has alpha again, at its present size. ALPHA_IS_DATA restores
 * the colours that bleeding and weighted scaling changed. The texture must not yet be shared. */
void texture_decode_again(struct texture *texture, GBytes *bytes, enum alpha_use alpha);

/* Halves both sides of a texture that is not yet shared with another thread. */
void texture_halve(struct texture *texture);

/* The decoders do what picture_decode_within() does for a PNG. No Exif tag is applied. */
typedef bool picture_decoder(GBytes *bytes, const char *name, struct scaling scaling,
                             struct scaled_picture *scaled, struct error *error);

picture_decoder jpeg_decode_within, webp_decode_within;
