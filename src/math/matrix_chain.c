#include "math/matrix_chain.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* This NEON or SSE vector holds a column of one matrix, or the same element of four matrices. */
typedef float column __attribute__((vector_size(16), aligned(4), may_alias));

enum { LANES = 4 };

/* Unless all the code is inlined and unrolled, lanes are indexed at run time, through memory. */
#define INLINE static inline __attribute__((always_inline))
#define unrolled_for(i, count) _Pragma("GCC unroll 4") for (int i = 0; (i) < (count); (i)++)

static const mat4s identity = GLMS_MAT4_IDENTITY_INIT;

/* This holds the upper left 3x3 of four local matrices, by column and row, one in each lane. */
struct bases {
	column at[3][3];
};

/* Loads the four floats at `offset` in each link, and transposes them to put one link in each
 * lane. */
INLINE void gather(const struct transform *const *links, size_t offset, column *out)
{
	column in[LANES];
	unrolled_for(lane, LANES)
		in[lane] = *(const column *)((const char *)links[lane] + offset);

	const column low01 = __builtin_shufflevector(in[0], in[1], 0, 4, 1, 5),
				 low23 = __builtin_shufflevector(in[2], in[3], 0, 4, 1, 5),
				 high01 = __builtin_shufflevector(in[0], in[1], 2, 6, 3, 7),
				 high23 = __builtin_shufflevector(in[2], in[3], 2, 6, 3, 7);
	out[0] = __builtin_shufflevector(low01, low23, 0, 1, 4, 5);
	out[1] = __builtin_shufflevector(low01, low23, 2, 3, 6, 7);
	out[2] = __builtin_shufflevector(high01, high23, 0, 1, 4, 5);
	out[3] = __builtin_shufflevector(high01, high23, 2, 3, 6, 7);
}

INLINE struct bases rotations_of(const struct transform *const *links)
{
	column q[4];
	gather(links, offsetof(struct transform, rotation), q);

	const column x2 = q[0] + q[0], y2 = q[1] + q[1], z2 = q[2] + q[2];
	const column xx = q[0] * x2, yy = q[1] * y2, zz = q[2] * z2;
	const column xy = q[0] * y2, xz = q[0] * z2, yz = q[1] * z2;
	const column wx = q[3] * x2, wy = q[3] * y2, wz = q[3] * z2;
	return (struct bases){{{1 - yy - zz, xy + wz, xz - wy},
	                       {xy - wz, 1 - xx - zz, yz + wx},
	                       {xz + wy, yz - wx, 1 - xx - yy}}};
}

/* Testing the bits as integers keeps this work out of the busy vector unit. */
INLINE bool any_sheared(const struct transform *const *links)
{
	uint32_t any = 0;
	unrolled_for(lane, LANES) {
		unrolled_for(i, 3) {
			uint32_t bits;
			memcpy(&bits, &links[lane]->shear.raw[i], sizeof(bits));
			any |= bits;
		}
	}
	return any;
}

INLINE struct bases bases_of(const struct transform *const *links)
{
	const struct bases rotations = rotations_of(links);
	struct bases bases;
	column scale[4], tail[4];

	gather(links, offsetof(struct transform, scale), scale);
	unrolled_for(i, 3) {
		unrolled_for(row, 3)
			bases.at[i][row] = rotations.at[i][row] * scale[i];
	}
	if (__builtin_expect(!any_sheared(links), true))
		return bases;

	gather(links, offsetof(struct transform, scale.z), tail);
	const column *shear = tail + 1;
	unrolled_for(row, 3) {
		bases.at[1][row] += rotations.at[0][row] * shear[0];
		bases.at[2][row] += rotations.at[0][row] * shear[1] + rotations.at[1][row] * shear[2];
	}
	return bases;
}

/* The bottom row of an affine matrix is known, so a column takes three products, not four. */
INLINE column combine(const column *basis, float x, float y, float z)
{
	return basis[0] * x + basis[1] * y + basis[2] * z;
}

/* Multiplies the vector's x, y and z by the basis, and ignores its w. */
INLINE column transform_direction(const column *basis, column vector)
{
	return combine(basis, vector[0], vector[1], vector[2]);
}

/* Builds the local matrices in parallel, then multiplies each by its parent's in turn. A parent may
 * be the link just before, so this works for a tree of any shape. */
INLINE void resolve_group(const struct transform *locals, const int *parents, int first, int count,
                          mat4s *worlds)
{
	const struct transform *links[LANES];
	unrolled_for(lane, LANES)
		links[lane] = &locals[first + (lane < count ? lane : 0)];

	const struct bases bases = bases_of(links);
	unrolled_for(lane, LANES) {
		if (lane == count)
			break;
		const int parent = parents[first + lane];
		const column *from = (const column *)(parent == NO_PARENT ? &identity : &worlds[parent]);
		const column in[4] = {from[0], from[1], from[2], from[3]};
		column *out = (column *)&worlds[first + lane];

		unrolled_for(i, 3)
			out[i] = combine(in, bases.at[i][0][lane], bases.at[i][1][lane], bases.at[i][2][lane]);
		out[3] = in[3] + transform_direction(in, *(const column *)&links[lane]->position);
	}
}

void chain_resolve(const struct transform *locals, const int *parents, int count, mat4s *worlds)
{
	int first = 0;
	for (; first + LANES <= count; first += LANES)
		resolve_group(locals, parents, first, LANES, worlds);
	if (first < count)
		resolve_group(locals, parents, first, count - first, worlds);
}

mat4s transform_matrix(const struct transform *transform)
{
	mat4s matrix;
	resolve_group(transform, &(int){NO_PARENT}, 0, 1, &matrix);
	return matrix;
}

mat4s affine_mul(const mat4s *a, const mat4s *b)
{
	const column *in = (const column *)a->raw;
	mat4s product;
	column *out = (column *)product.raw;

	for (int i = 0; i < 4; i++)
		out[i] = combine(in, b->raw[i][0], b->raw[i][1], b->raw[i][2]);
	out[3] += in[3];
	return product;
}

bool affine_invert(mat4s matrix, mat4s *inverse)
{
	const bool invertible = isnormal(glms_mat3_det(glms_mat4_pick3(matrix)));
	*inverse = invertible ? glms_mat4_inv(matrix) : identity;
	inverse->m33 = 1;
	return invertible;
}

mat4s chain_relative(const struct transform *locals, const int *parents, int link, int ancestor)
{
	mat4s product = identity;
	for (; link != ancestor; link = parents[link]) {
		const mat4s local = transform_matrix(&locals[link]);
		product = affine_mul(&local, &product);
	}
	return product;
}

bool chain_descends(const int *parents, int link, int ancestor)
{
	while (link > ancestor)
		link = parents[link];
	return link == ancestor;
}

int chain_common_ancestor(const int *parents, int a, int b)
{
	while (a != b) {
		if (a > b)
			a = parents[a];
		else
			b = parents[b];
	}
	return a;
}
