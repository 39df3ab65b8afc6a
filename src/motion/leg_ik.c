#include "motion/leg_ik.h"

#include "math/two_bone_ik.h"

#define DOWN VEC3(0, -1, 0)

/* A knee bends about its thigh's X axis, but a captured one also bends a little to the side. That
 * part is kept, so that a leg whose ankle is already at the target does not move. */
static vec3s knee_hinge(vec3s thigh, vec3s shin, vec3s axis, float bend_cosine)
{
	const vec3s sideways = vec3_reject(glms_vec3_cross(thigh, shin), axis);
	const float forwards = 1 - bend_cosine * bend_cosine - glms_vec3_norm2(sideways);
	return vec3_step(sideways, axis, sqrtf(fmaxf(forwards, 1e-4f)));
}

void leg_ik_reach(versors rotations[2], float thigh_length, float shin_length, vec3s target)
{
	const vec3s thigh = rotation_apply(rotations[0], DOWN);
	const vec3s shin = rotation_apply(rotations[1], DOWN);
	const float bend_cosine =
		(glms_vec3_norm2(target) - thigh_length * thigh_length - shin_length * shin_length) /
		(2 * thigh_length * shin_length);
	const vec3s hinge = knee_hinge(thigh, shin, rotation_apply(rotations[0], AXIS_X), bend_cosine);
	const struct two_bone_ik reach =
		two_bone_ik_solve(thigh_length, shin_length, target, glms_vec3_cross(target, hinge));

	rotations[0] = rotation_mul(rotation_between(thigh, reach.upper), rotations[0]);
	rotations[1] = rotation_mul(rotation_between(shin, reach.lower), rotations[1]);
}
