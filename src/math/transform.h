/* Stores an affine transform as translation, rotation, scale and shear (TRS with shear), which can
 * be set and blended separately. */
#pragma once

#include "math/rotation.h"

/*
 * The matrix is T·R·S, where S is   | scale.x  shear.x  shear.y |
 *                                   |    0     scale.y  shear.z |
 *                                   |    0        0     scale.z |
 * Every affine matrix has this form, so a node needs no second representation for shear.
 */
struct transform {
	versors rotation;
	vec3s position;
	vec3s scale;
	vec3s shear;
};

#define TRANSFORM_IDENTITY ((struct transform){.rotation = {{0, 0, 0, 1}}, .scale = {{1, 1, 1}}})

enum transform_part {
	PART_POSITION = 1 << 0,
	PART_ROTATION = 1 << 1,
	PART_SCALE = 1 << 2, /* This includes the shear. */
	PART_ALL = PART_POSITION | PART_ROTATION | PART_SCALE,
};

static inline struct transform transform_rigid(vec3s position, versors rotation)
{
	return (struct transform){.rotation = rotation, .position = position, .scale = {{1, 1, 1}}};
}

/* Decomposes any affine matrix, even a singular or mirrored one, by Gram-Schmidt. */
struct transform transform_from_matrix(mat4s matrix);

struct transform transform_blend(const struct transform *from, const struct transform *to, float t);

/* `parts` is a mask of enum transform_part. */
void transform_copy_parts(struct transform *to, const struct transform *from, unsigned parts);

/* Returns the mask of the parts that are not exactly equal. */
unsigned transform_differences(const struct transform *a, const struct transform *b);
