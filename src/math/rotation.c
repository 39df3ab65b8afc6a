#include "math/rotation.h"

const char *const euler_order_names[] = {"xyz", "xzy", "yxz", "yzx", "zxy", "zyx", NULL};

versors rotation_about(int axis, float radians)
{
	versors rotation = {{0, 0, 0, cosf(radians / 2)}};
	rotation.raw[axis] = sinf(radians / 2);
	return rotation;
}

versors rotation_from_euler(vec3s radians, enum euler_order order)
{
	versors rotation = NO_ROTATION;
	for (const char *letter = euler_order_names[order]; *letter; letter++) {
		const int axis = *letter - 'x';
		rotation = rotation_mul(rotation_about(axis, radians.raw[axis]), rotation);
	}
	return rotation;
}

versors rotation_from_degrees(float x, float y, float z)
{
	return rotation_from_euler(VEC3(glm_rad(x), glm_rad(y), glm_rad(z)), EULER_XYZ);
}

versors rotation_from_axes(vec3s x, vec3s y, vec3s z)
{
	return glms_quat_normalize(glms_mat3_quat((mat3s){.col = {x, y, z}}));
}

versors rotation_between(vec3s from, vec3s to)
{
	from = glms_vec3_normalize(from);
	to = glms_vec3_normalize(to);

	const float cosine = glms_vec3_dot(from, to);
	vec3s axis = glms_vec3_cross(from, to);
	if (cosine < -0.999999f)
		axis = glms_vec3_cross(from, fabsf(from.z) < 0.9f ? AXIS_Z : AXIS_X);
	return glms_quat_normalize((versors){{axis.x, axis.y, axis.z, 1 + cosine}});
}

versors rotation_looking(vec3s forward)
{
	const float yaw = forward.x != 0 || forward.z != 0 ? atan2f(-forward.x, -forward.z) : 0;
	const float pitch = atan2f(forward.y, hypotf(forward.x, forward.z));
	return rotation_from_euler(VEC3(pitch, yaw, 0), EULER_XYZ);
}

versors rotation_from_spin(vec3s degrees_per_second, double seconds)
{
	const float rate = glms_vec3_norm(degrees_per_second);
	if (rate == 0)
		return NO_ROTATION;
	return glms_quatv(glm_rad((float)fmod(rate * seconds, 360)), degrees_per_second);
}

float rotation_angle_between(versors a, versors b)
{
	const versors turn = rotation_mul(b, rotation_inverse(a));
	return 2 * atan2f(glms_vec3_norm(VEC3(turn.x, turn.y, turn.z)), fabsf(turn.w));
}
