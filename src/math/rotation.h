/* Builds, combines and interpolates rotations, which are unit quaternions. */
#pragma once

#include "math/linear.h"

#define NO_ROTATION ((versors){{0, 0, 0, 1}})

/* Euler angles are extrinsic: xyz turns about the fixed X, then Y, then Z, so R = Rz·Ry·Rx. */
enum euler_order { EULER_XYZ, EULER_XZY, EULER_YXZ, EULER_YZX, EULER_ZXY, EULER_ZYX };
extern const char *const euler_order_names[];

/* `axis` is 0, 1 or 2 for X, Y or Z. */
versors rotation_about(int axis, float radians);

/* `radians` holds the angles about X, Y and Z, whatever the order. */
versors rotation_from_euler(vec3s radians, enum euler_order order);
versors rotation_from_degrees(float x, float y, float z);

/* Returns the rotation that maps X, Y and Z to three orthonormal, right-handed axes. */
versors rotation_from_axes(vec3s x, vec3s y, vec3s z);

/* Returns the shortest rotation from one direction to another, or the identity if either is
 * zero. */
versors rotation_between(vec3s from, vec3s to);

/* Returns the rotation that points -Z along `forward` and keeps +X level, as for a camera. */
versors rotation_looking(vec3s forward);

/* Returns the rotation that a constant angular velocity reaches after `seconds`. It never
 * drifts. */
versors rotation_from_spin(vec3s degrees_per_second, double seconds);

/* Returns the angle between two rotations, in radians from 0 to pi. */
float rotation_angle_between(versors a, versors b);

/* Returns a·b, which rotates first by b and then by a. */
static inline versors rotation_mul(versors a, versors b)
{
	return glms_quat_mul(a, b);
}

static inline versors rotation_inverse(versors q)
{
	return glms_quat_conjugate(q);
}

static inline vec3s rotation_apply(versors q, vec3s v)
{
	const vec3s axis = VEC3(q.x, q.y, q.z);
	const vec3s twice = glms_vec3_scale(glms_vec3_cross(axis, v), 2);
	return glms_vec3_add(vec3_step(v, twice, q.w), glms_vec3_cross(axis, twice));
}

/* Interpolates at constant speed along the shorter arc (slerp). cglm 0.8's returns zero half way
 * between q and -q. It is inline because a call splits each quaternion across registers, and
 * joining them again costs more than the blend. */
static inline versors rotation_blend(versors from, versors to, float t)
{
	const float dot = glms_quat_dot(from, to);
	float from_weight = 1 - t, to_weight = t;

	if (fabsf(dot) < 0.9995f) {
		const float angle = acosf(fabsf(dot));
		from_weight = sinf(from_weight * angle);
		to_weight = sinf(to_weight * angle);
	}
	if (dot < 0)
		to_weight = -to_weight;

	versors sum;
	for (int i = 0; i < 4; i++)
		sum.raw[i] = from.raw[i] * from_weight + to.raw[i] * to_weight;
	return glms_quat_normalize(sum);
}
