#include "motion/arm_ik.h"

/* The cost of turning a joint by a radian, where missing by an arm's length costs 1. */
#define DAMPING 0.06f
#define LONGEST_STEP 0.45f /* In radians. */
#define MOST_BEND glm_rad(155)

/* Below the bend with this sine, the elbow's axis is uncertain, so the elbow stiffens. */
#define SLIGHT_BEND 0.3f

/* Replaces the rotations of the upper arm and the forearm, and begins a new step. */
static void set_turns(struct arm_ik *arm, versors upper, versors forearm)
{
	const vec3s first = rotation_apply(upper, arm->bones[0]);
	const vec3s second = rotation_apply(forearm, arm->bones[1]);
	const vec3s across = glms_vec3_cross(first, second);
	const float slight = SLIGHT_BEND * sqrtf(glms_vec3_norm2(first) * glms_vec3_norm2(second));

	arm->turns[ARM_UPPER] = upper;
	arm->turns[ARM_FOREARM] = forearm;
	arm->joints[ARM_FOREARM] = glms_vec3_add(arm->joints[ARM_UPPER], first);
	arm->joints[ARM_HAND] = glms_vec3_add(arm->joints[ARM_FOREARM], second);
	arm->hinge = glms_vec3_scale(across, 1 / glm_max(glms_vec3_norm(across), slight + FLT_MIN));
	arm->matrix = glms_mat4_scale(GLMS_MAT4_IDENTITY, DAMPING);
	arm->wanted = GLMS_VEC4_ZERO;
	arm->pulled = false;
}

void arm_ik_init(struct arm_ik *arm, vec3s shoulder, vec3s elbow, vec3s wrist)
{
	arm->joints[ARM_UPPER] = shoulder;
	arm->bones[0] = glms_vec3_sub(elbow, shoulder);
	arm->bones[1] = glms_vec3_sub(wrist, elbow);
	arm->length = glms_vec3_norm(arm->bones[0]) + glms_vec3_norm(arm->bones[1]);
	set_turns(arm, NO_ROTATION, NO_ROTATION);
}

void arm_ik_push(struct arm_ik *arm, struct arm_point point, vec3s direction, float distance,
                 float weight)
{
	/* The hand does not turn, so all of it moves as the wrist does. */
	const vec3s at = point.link == ARM_HAND ? arm->joints[ARM_HAND] : arm_ik_position(arm, point);
	const vec3s force = glms_vec3_scale(direction, 1 / arm->length);
	const vec3s at_shoulder = glms_vec3_cross(glms_vec3_sub(at, arm->joints[ARM_UPPER]), force);
	const vec3s at_elbow = glms_vec3_cross(glms_vec3_sub(at, arm->joints[ARM_FOREARM]), force);
	const vec4s jacobian =
		glms_vec4(at_shoulder, point.link == ARM_UPPER ? 0 : glms_vec3_dot(at_elbow, arm->hinge));

	for (int i = 0; i < 4; i++)
		glm_vec4_muladds((float *)jacobian.raw, weight * jacobian.raw[i], arm->matrix.raw[i]);
	glm_vec4_muladds((float *)jacobian.raw, weight * distance / arm->length, arm->wanted.raw);
	arm->pulled = true;
}

void arm_ik_shift_hand(struct arm_ik *arm, vec3s shift, float weight)
{
	const vec3s axes[] = {AXIS_X, AXIS_Y, AXIS_Z};
	for (int i = 0; weight > 0 && i < 3; i++)
		arm_ik_push(arm, (struct arm_point){ARM_HAND}, axes[i], shift.raw[i], weight);
}

/* Returns the rotation by a small rotation vector, with no sine or cosine. */
static versors small_rotation(vec3s radians)
{
	return glms_quat_normalize((versors){{radians.x / 2, radians.y / 2, radians.z / 2, 1}});
}

/* The elbow neither bends backwards nor folds further than an elbow can. */
static float possible_flex(const struct arm_ik *arm, float radians)
{
	const vec3s upper = glms_vec3_sub(arm->joints[ARM_FOREARM], arm->joints[ARM_UPPER]);
	const vec3s lower = glms_vec3_sub(arm->joints[ARM_HAND], arm->joints[ARM_FOREARM]);
	const float bend =
		atan2f(glms_vec3_norm(glms_vec3_cross(upper, lower)), glms_vec3_dot(upper, lower));
	return glm_clamp(radians, -bend, glm_max(MOST_BEND - bend, 0));
}

bool arm_ik_step(struct arm_ik *arm)
{
	if (!arm->pulled)
		return false;

	vec4s step = glms_mat4_mulv(glms_mat4_inv(arm->matrix), arm->wanted);
	const float size = glms_vec4_norm(step);
	step = isfinite(size) ? glms_vec4_scale(step, LONGEST_STEP / glm_max(size, LONGEST_STEP))
	                      : GLMS_VEC4_ZERO;

	const versors swing = small_rotation(glms_vec3(step));
	const versors flex = small_rotation(glms_vec3_scale(arm->hinge, possible_flex(arm, step.w)));
	set_turns(arm, rotation_mul(swing, arm->turns[ARM_UPPER]),
	          rotation_mul(rotation_mul(swing, flex), arm->turns[ARM_FOREARM]));
	return true;
}
