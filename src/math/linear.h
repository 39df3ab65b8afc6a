/* cglm's by-value types, under the project's conventions: right-handed, +Y up, column vectors,
 * column-major storage. */
#pragma once

/* malloc aligns to only 8 bytes on 32-bit Arm. */
#define CGLM_ALL_UNALIGNED
#include <cglm/struct.h>
#include <stdbool.h>

#define VEC3(x, y, z) ((vec3s){{x, y, z}})
#define AXIS_X VEC3(1, 0, 0)
#define AXIS_Y VEC3(0, 1, 0)
#define AXIS_Z VEC3(0, 0, 1)

/* a + b * factor */
static inline vec3s vec3_step(vec3s a, vec3s b, float factor)
{
	return glms_vec3_add(a, glms_vec3_scale(b, factor));
}

/* The unit vector from one point towards another; zero if they coincide. */
static inline vec3s vec3_towards(vec3s from, vec3s to)
{
	return glms_vec3_normalize(glms_vec3_sub(to, from));
}

/* What is left of `v` at right angles to the unit vector `axis`. */
static inline vec3s vec3_reject(vec3s v, vec3s axis)
{
	return vec3_step(v, axis, -glms_vec3_dot(v, axis));
}

/* Out of its counter-clockwise side, and twice as long as its area. */
static inline vec3s triangle_facing(vec3s a, vec3s b, vec3s c)
{
	return glms_vec3_cross(glms_vec3_sub(b, a), glms_vec3_sub(c, a));
}

/* `otherwise` if it is too short to have a direction, or is not finite. */
static inline vec3s vec3_unit_or(vec3s v, vec3s otherwise)
{
	const float length = glms_vec3_norm(v);
	return length > 1e-6f && isfinite(length) ? glms_vec3_divs(v, length) : otherwise;
}

/* Left for right. */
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

static inline bool mat4_mirrors(mat4s matrix)
{
	return glms_mat3_det(glms_mat4_pick3(matrix)) < 0;
}

/* Starts and ends at rest; `t` is clamped to 0..1. */
static inline float ease_in_out(float t)
{
	return glm_smoothstep(0, 1, t);
}

/* The share of the way that a first-order lag of `lag` seconds covers in `seconds`. */
static inline float follow_share(float seconds, float lag)
{
	return 1 - expf(-seconds / lag);
}
