#include "math/two_bone_ik.h"

struct two_bone_ik two_bone_ik_solve(float upper_length, float lower_length, vec3s target,
                                     vec3s pole)
{
	const float distance =
		glm_clamp(glms_vec3_norm(target), fabsf(upper_length - lower_length) + 1e-4f * upper_length,
	              upper_length + lower_length);
	const vec3s along = glms_vec3_normalize(target);
	const vec3s out = glms_vec3_normalize(vec3_reject(pole, along));

	const float ahead =
		(distance + (upper_length * upper_length - lower_length * lower_length) / distance) / 2;
	const float aside = sqrtf(fmaxf(upper_length * upper_length - ahead * ahead, 0));
	const vec3s middle = vec3_step(glms_vec3_scale(along, ahead), out, aside);

	return (struct two_bone_ik){
		.upper = glms_vec3_normalize(middle),
		.lower = vec3_towards(middle, glms_vec3_scale(along, distance)),
		.hinge = glms_vec3_cross(out, along),
	};
}
