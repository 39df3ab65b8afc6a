/* A glTF file's arrays of numbers, however they are stored, as plain floats. */
#pragma once

#include "importer/gltf/document.h"

/* The document keeps the numbers. Whole ones are exact up to 2^24. */
struct rows {
	const float *numbers;
	int count, width;
};

/* The accessor with that index. No rows if there is none, or after a failure. */
struct rows gltf_rows_of_any_width(struct gltf *gltf, json_object *index);
struct rows gltf_rows(struct gltf *gltf, json_object *index, int width);

/* Passes the rows of `index` on if there are as many as wanted. */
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
