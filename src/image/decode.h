/* Reading pictures. */
#pragma once

#include "image/picture.h"

/* Whether a file of this size may be decoded, which takes four bytes a pixel. */
bool picture_size_check(struct size size, struct error *error);

/* Any PNG: palette, grey, alpha, 16-bit or interlaced. Its numbers are taken as they are, whatever
 * it says about gamma. `name` is for messages. The caller releases the pixels. */
bool picture_decode(GBytes *png, const char *name, struct picture *picture, struct error *error);

bool picture_load(const char *path, struct picture *picture, struct error *error);
