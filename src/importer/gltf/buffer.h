/* Loads a glTF file's binary data: buffers, which may have EXT_meshopt_compression, the images in
 * them, and accessors. Those may be sparse or quantized, and are decoded into arrays of floats. */
#pragma once

#include "importer/gltf/document.h"

/* An accessor's elements. The document owns the numbers. Integers are exact up to 2^24. */
struct rows {
	const float *numbers;
	int count, width;
};

/* Both decode the accessor at `index`. They return no rows if there is none, or after a failure. */
struct rows gltf_rows_of_any_width(struct gltf *gltf, json_object *index);
struct rows gltf_rows(struct gltf *gltf, json_object *index, int width);

/* Allocates rows for the caller to fill, which `index` then gives in place of its accessor's. Other
 * references to that accessor are not affected. Returns NULL after a failure. */
float *gltf_replace_rows(struct gltf *gltf, json_object *index, uint64_t count, int width);

/* Returns `rows`, which came from `index`, if there are `count` of them, and fails otherwise. */
struct rows gltf_expect_rows(struct gltf *gltf, json_object *index, struct rows rows, int count);

/* Frees an accessor's rows if they are mostly zeros that the file does not store. */
void gltf_forget_sparse_rows(struct gltf *gltf, json_object *index);

static inline const float *rows_at(struct rows rows, int row)
{
	return rows.numbers + (size_t)row * rows.width;
}

static inline vec3s rows_vec3(struct rows rows, int row)
{
	const float *numbers = rows_at(rows, row);
	return VEC3(numbers[0], numbers[1], numbers[2]);
}

static inline bool is_index_below(float number, int count)
{
	return number >= 0 && number < (float)count;
}

/* Returns the bytes of the buffer view at `index`, which the document owns, or NULL. */
GBytes *gltf_view(struct gltf *gltf, json_object *index);

/* Returns a reference to the image at `index`, or NULL. A missing or damaged one only warns. */
struct texture *gltf_image(struct gltf *gltf, json_object *index);
