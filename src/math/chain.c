#include "math/chain.h"

/* One matrix column in one register: the compiler makes NEON or SSE of it. */
typedef float column __attribute__((vector_size(16), aligned(4), may_alias));

static const mat4s identity = GLMS_MAT4_IDENTITY_INIT;

/* The bottom row of an affine matrix is known, so a column takes three products, not four. */
static inline column combine(const column *basis, float x, float y, float z)
{
	return basis[0] * x + basis[1] * y + basis[2] * z;
}

/* parent·T·R·S, without ever storing the local matrix. */
static inline void append_link(const mat4s *parent, const struct transform *link, mat4s *world)
{
	const column *in = (const column *)parent->raw;
	column *out = (column *)world->raw;

	const versors q = link->rotation;
	const float x2 = q.x + q.x, y2 = q.y + q.y, z2 = q.z + q.z;
	const float xx = q.x * x2, yy = q.y * y2, zz = q.z * z2;
	const float xy = q.x * y2, xz = q.x * z2, yz = q.y * z2;
	const float wx = q.w * x2, wy = q.w * y2, wz = q.w * z2;
	const column turned[3] = {
		combine(in, 1 - yy - zz, xy + wz, xz - wy),
		combine(in, xy - wz, 1 - xx - zz, yz + wx),
		combine(in, xz + wy, yz - wx, 1 - xx - yy),
	};
	const column origin = in[3] + combine(in, link->position.x, link->position.y, link->position.z);
	const vec3s scale = link->scale, shear = link->shear;

	out[0] = turned[0] * scale.x;
	out[1] = turned[0] * shear.x + turned[1] * scale.y;
	out[2] = combine(turned, shear.y, shear.z, scale.z);
	out[3] = origin;
}

void chain_resolve(const struct transform *locals, const int *parents, int count, mat4s *worlds)
{
	for (int i = 0; i < count; i++)
		append_link(parents[i] == NO_PARENT ? &identity : &worlds[parents[i]], &locals[i],
		            &worlds[i]);
}

mat4s transform_matrix(const struct transform *transform)
{
	mat4s matrix;
	append_link(&identity, transform, &matrix);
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
