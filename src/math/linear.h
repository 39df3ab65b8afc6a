/* Adds vector and matrix helpers to cglm's by-value types. The project's conventions are
 * right-handed axes, +Y up, column vectors and column-major storage. */
#pragma once

/* On 32-bit Arm, malloc and GCC's temporaries align to only 8 bytes, and NEON faults on a broken
 * promise of 16. cglm makes that promise for matrices even when it is told not to. */
#define CGLM_ALL_UNALIGNED
#ifdef __arm__
#define aligned(bytes) aligned(4)
#endif
#include <cglm/struct.h>
#undef aligned
#include <stdbool.h>

_Static_assert(_Alignof(mat4s) <= _Alignof(max_align_t), "malloc must align a matrix");

#define VEC3(x, y, z) ((vec3s){{x, y, z}})
#define AXIS_X VEC3(1, 0, 0)
#define AXIS_Y VEC3(0, 1, 0)
#define AXIS_Z VEC3(0, 0, 1)

/* Returns a + b * factor. */
static inline vec3s vec3_step(vec3s a, vec3s b, float factor)
{
	return glms_vec3_add(a, glms_vec3_scale(b, factor));
}

/* Returns the unit vector from one point towards another, or zero if they coincide. */
static inline vec3s vec3_towards(vec3s from, vec3s to)
{
	return glms_vec3_normalize(glms_vec3_sub(to, from));
}

/* Returns the component of `v` that is perpendicular to the unit vector `axis`. */
static inline vec3s vec3_reject(vec3s v, vec3s axis)
{
	return vec3_step(v, axis, -glms_vec3_dot(v, axis));
}

/* Returns the fraction of the way along a segment at which it is nearest to a point. Both vectors
 * begin at the segment's start. */
static inline float segment_nearest(vec3s span, vec3s point)
{
	return glm_clamp_zo(glms_vec3_dot(point, span) / fmaxf(glms_vec3_norm2(span), FLT_MIN));
}

static inline float segment_distance(vec3s span, vec3s point)
{
	return glms_vec3_norm(vec3_step(point, span, -segment_nearest(span, point)));
}

/* Returns the normal of the triangle's counter-clockwise side, with a length of twice its area. */
static inline vec3s triangle_facing(vec3s a, vec3s b, vec3s c)
{
	return glms_vec3_cross(glms_vec3_sub(b, a), glms_vec3_sub(c, a));
}

/* Returns `v` normalized, or `otherwise` if `v` is too short to normalize or is not finite. */
static inline vec3s vec3_unit_or(vec3s v, vec3s otherwise)
{
	const float length = glms_vec3_norm(v);
	return length > 1e-6f && isfinite(length) ? glms_vec3_divs(v, length) : otherwise;
}

/* Mirrors a vector in X, which swaps left and right. */
static inline vec3s vec3_mirrored(vec3s v)
{
	return VEC3(-v.x, v.y, v.z);
}

static inline vec3s mat4_origin(mat4s matrix)
{
	return glms_vec3(matrix.col[3]);
}

static inline vec3s mat4_point(mat4s matrix, vec3s point)
{
	return glms_mat4_mulv3(matrix, point, 1);
}

static inline vec3s mat4_direction(mat4s matrix, vec3s direction)
{
	return glms_mat4_mulv3(matrix, direction, 0);
}

static inline bool mat4_equal(const mat4s *a, const mat4s *b)
{
	for (int column = 0; column < 4; column++)
		if (!glms_vec4_eqv(a->col[column], b->col[column]))
			return false;
	return true;
}

static inline bool mat4_mirrors(mat4s matrix)
{
	return glms_mat3_det(glms_mat4_pick3(matrix)) < 0;
}

/* Returns the smoothstep of `t`, which is clamped to 0..1. */
static inline float ease_in_out(float t)
{
	return glm_smoothstep(0, 1, t);
}

/* Returns the factor of exponential smoothing for a step of `seconds` and a time constant `lag`. */
static inline float follow_share(float seconds, float lag)
{
	return 1 - expf(-seconds / lag);
}
