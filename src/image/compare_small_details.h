/* Finds small details that have changed their shape, such as a digit. The strokes of a small 6 all
 * lie within a pixel of an 8's, so no test of single pixels tells that from a driver's edges. */
#pragma once

#include "image/compare_tolerance.h"
#include "image/pixmap.h"

/*
 * A detail is a connected group of changed pixels no larger than a short line of text. It has been
 * reshaped if both pictures are antialiased there and no one shift of it makes them match.
 *
 * `changed` has a byte for each pixel, which is not 0 where they differ by more than the threshold.
 * Returns the boxes of those details, as struct region on the pixmap's axes. The caller frees it.
 */
GArray *details_find_reshaped(const struct pixmap pair[2], const uint8_t *changed,
                              const struct tolerance *tolerance);
