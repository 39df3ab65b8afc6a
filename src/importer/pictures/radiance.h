/* Reads Radiance RGBE pictures (.hdr). */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "load/environment/panorama.h"

#define NOT_RADIANCE "it does not begin with #?RADIANCE or #?RGBE, as a Radiance file does"

/* Reads a scanline at a time into a panorama that is at most `most_width` wide, so neither the file
 * nor its pixels are ever whole in memory. `full_size` is the picture's own size. The caller
 * finishes the panorama, even on failure. */
bool radiance_read(FILE *file, int most_width, struct panorama *panorama, struct size *full_size,
                   struct error *error);
