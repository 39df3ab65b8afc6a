/* Computes world matrices for a transform hierarchy (forward kinematics), with SIMD. A link is one
 * node of the hierarchy: an index into the arrays of local transforms and of parents. */
#pragma once

#include "math/transform.h"

#define NO_PARENT (-1)

/* Writes every link's world matrix, four at a time. A parent must come before its children. */
void chain_resolve(const struct transform *locals, const int *parents, int count, mat4s *worlds);

/* Returns the matrix of a link relative to `ancestor`, which may be NO_PARENT for the world. */
mat4s chain_relative(const struct transform *locals, const int *parents, int link, int ancestor);

/* Returns whether `link` is `ancestor` or one of its descendants. */
bool chain_descends(const int *parents, int link, int ancestor);

/* Returns the lowest common ancestor of two links, or NO_PARENT. */
int chain_common_ancestor(const int *parents, int a, int b);

mat4s transform_matrix(const struct transform *transform);

/* Returns a·b. Both matrices must be affine. */
mat4s affine_mul(const mat4s *a, const mat4s *b);

/* For a singular matrix, this returns false and writes the identity. */
bool affine_invert(mat4s matrix, mat4s *inverse);
