/* Reads the orientation tag from the Exif block of a JPEG file. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The steps that make the stored pixels upright: first the flips, then the transposition. */
struct orientation {
	bool flip_x, flip_y, transpose;
};

/* Returns no flips and no transposition if the tag is missing or damaged. */
struct orientation exif_orientation(GBytes *jpeg);
