/* Decodes PNG files with libpng, and can scale them down while they are read. */
#pragma once

#include "image/downscale.h"
#include "image/picture.h"

/* Says how a decoder scales a picture down. */
struct scaling {
	int side; /* No side of the result is longer. */
	enum alpha_use alpha;
};

/* The pixels are RGBA, bottom row first. The receiver frees them. */
struct scaled_picture {
	uint8_t *pixels;
	struct size size;
	struct size full_size; /* The picture's size in the file, before scaling. */
};

/* Receives a decoder's rows, and scales them into a picture. All but `alpha` starts zeroed. */
struct row_sink {
	enum alpha_use alpha;
	struct scaled_picture scaled;
	struct shrinker *shrinker;
	uint8_t *row; /* The decoder writes each row here, and adds it to the shrinker. */
};

/* Allocates for rows of a picture of size `decoded`. The sizes of `scaled` must be set. */
void row_sink_begin(struct row_sink *sink, struct size decoded, bool interlaced);

/* Frees the sink, begun or not. If `decoded`, the picture goes to `scaled`. Returns `decoded`. */
bool row_sink_finish(struct row_sink *sink, bool decoded, struct scaled_picture *scaled);

/* Checks that a file of this size may be decoded. */
bool picture_size_check(struct size size, struct error *error);

/* Decodes any PNG: palette, grey, alpha, 16-bit or interlaced. The file's gamma is ignored. `name`
 * is used in error messages. The caller releases the pixels. */
bool picture_decode(GBytes *png, const char *name, struct picture *picture, struct error *error);

/* Does the same, but scales the picture down as it is read. */
bool picture_decode_within(GBytes *png, const char *name, struct scaling scaling,
                           struct scaled_picture *scaled, struct error *error);

bool picture_load(const char *path, struct picture *picture, struct error *error);
