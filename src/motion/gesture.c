#include "motion/gesture.h"

/* In the T-pose a forearm lies along X. */
void gesture_share_roll(struct gesture *gesture, enum human_joint elbow)
{
	if (!gesture_turns(gesture, elbow + 1))
		return;

	const versors wrist =
		rotation_mul(rotation_inverse(gesture->turns[elbow]), gesture->turns[elbow + 1]);
	const float half_roll = atan2f(wrist.w < 0 ? -wrist.x : wrist.x, fabsf(wrist.w));

	/* At half a turn either way would do, so the share dies away before it can flip. */
	const float share = 1 - glm_smoothstep(glm_rad(60), glm_rad(90), fabsf(half_roll));
	gesture->turns[elbow] =
		rotation_mul(gesture->turns[elbow], rotation_about(0, share * half_roll));
}

void gesture_space_reserve(struct gesture_space *space, const struct model *model)
{
	array_reserve(&space->pose, model->joints.count);
	array_reserve(&space->rotations, model->joints.count);
	array_reserve(&space->worlds, model->joints.count);
}

void gesture_space_finish(struct gesture_space *space)
{
	g_free(space->pose.items);
	g_free(space->rotations.items);
	g_free(space->worlds.items);
}

static void turn_joints(const struct gesture *gesture, const struct model *target,
                        versors *rotations, struct transform *pose)
{
	for (int joint = 0; joint < target->joints.count; joint++) {
		const enum human_joint part = target->joints.items[joint].part;
		const versors above = joint ? rotations[target->parents.items[joint]] : NO_ROTATION;
		const versors straight = target->joints.items[joint].straight;

		if (target->joints.items[joint].kind == JOINT_WEIGHT)
			continue;
		if (gesture_turns(gesture, part))
			rotations[joint] = rotation_mul(gesture->turns[part], target->humanoid.t_pose[part]);
		else
			rotations[joint] = rotation_mul(joint ? above : target->footing.upright, straight);
		pose[joint] = target->rest.items[joint];
		pose[joint].rotation = rotation_mul(rotation_inverse(above), rotations[joint]);
	}
}

/* The height comes from the feet, not the hips: with other proportions, the same angles at the
 * same hip height would leave the soles above the floor or through it. */
static void place_body(const struct gesture *gesture, const struct model *target, mat4s *worlds,
                       struct transform *pose)
{
	const struct humanoid *human = &target->humanoid;
	chain_resolve(pose, target->parents.items, target->joints.count, worlds);

	const float airborne = glm_smoothstep(FLOOR_NOISE, 3 * FLOOR_NOISE, gesture->clearance);
	vec3s shift = glms_vec3_sub(glms_vec3_scale(gesture->hips, human->leg_length),
	                            humanoid_hips(human, worlds));
	shift.y = airborne * gesture->clearance * human->leg_length - model_sole_height(target, worlds);
	pose->position = glms_vec3_add(pose->position, shift);
}

void gesture_perform(const struct gesture *gesture, const struct model *target,
                     struct gesture_space *space, struct transform *pose)
{
	gesture_space_reserve(space, target);
	turn_joints(gesture, target, space->rotations.items, pose);
	place_body(gesture, target, space->worlds.items, pose);
}
