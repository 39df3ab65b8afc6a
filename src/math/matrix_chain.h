/* The matrix chain: glove to elbow to shoulder to hip to knee to heel to ring. */
#pragma once

#include "math/transform.h"

#define NO_PARENT (-1)

/* Writes every link's world matrix, four at a time. A parent must come before its children. */
void chain_resolve(const struct transform *locals, const int *parents, int count, mat4s *worlds);

/* The matrix of one link relative to `ancestor`, which may be NO_PARENT for the world. */
mat4s chain_relative(const struct transform *locals, const int *parents, int link, int ancestor);

/* Whether `link` is `ancestor` or hangs from it. */
bool chain_descends(const int *parents, int link, int ancestor);

/* The lowest link that both hang from, or NO_PARENT. */
int chain_common_ancestor(const int *parents, int a, int b);

mat4s transform_matrix(const struct transform *transform);

/* a·b for affine matrices. */
mat4s affine_mul(const mat4s *a, const mat4s *b);

/* False, with the identity, for a flat matrix. */
bool affine_invert(mat4s matrix, mat4s *inverse);
