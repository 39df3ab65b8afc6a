#include "motion/twist_spread.h"

float roll_about(versors rotation, vec3s axis)
{
	const float along = glms_vec3_dot(VEC3(rotation.x, rotation.y, rotation.z), axis);
	const float roll = 2 * atan2f(rotation.w < 0 ? -along : along, fabsf(rotation.w));

	/* A swing of half a turn leaves the roll undefined, so it also falls off towards that. */
	const float certainty = glm_smoothstep(0, 0.1f, along * along + rotation.w * rotation.w);
	return roll * certainty * (1 - glm_smoothstep(glm_rad(120), glm_rad(180), fabsf(roll)));
}

/* Returns a part's roll from the T-pose against its parent, about a direction of the T-pose. */
static float part_roll(const struct model *model, const struct transform *pose,
                       enum human_joint part, vec3s direction)
{
	const int joint = model->humanoid.joints[part];
	const versors turn =
		rotation_mul(rotation_inverse(model->joints.items[joint].straight), pose[joint].rotation);
	return roll_about(turn,
	                  rotation_apply(rotation_inverse(model->humanoid.t_pose[part]), direction));
}

static vec3s t_pose_direction(enum human_joint bone)
{
	if (human_joint_left(bone) >= HUMAN_LEFT_HIP)
		return VEC3(0, -1, 0);
	return VEC3(bone == human_joint_left(bone) ? 1 : -1, 0, 0);
}

/* Returns the product of the local rotations from a bone's top down to the joint above its end. */
static versors along_bone(const struct model *model, const struct transform *pose,
                          enum human_joint bone)
{
	const int *parents = model->parents.items, *joints = model->humanoid.joints;
	versors product = NO_ROTATION;

	for (int joint = parents[joints[bone + 1]]; joint >= joints[bone]; joint = parents[joint])
		product = rotation_mul(pose[joint].rotation, product);
	return product;
}

/* Rolls the twist bones of one bone, and turns the joint at its end back by as much. */
static void roll_bone(const struct model *model, const struct twist_bone *bones, const float *rolls,
                      int count, struct transform *pose)
{
	const versors before = along_bone(model, pose, bones->bone);
	versors *end = &pose[model->humanoid.joints[bones->bone + 1]].rotation;

	for (int i = 0; i < count; i++) {
		versors *local = &pose[bones[i].joint].rotation;
		*local = rotation_mul(*local, glms_quatv(rolls[i], bones[i].axis));
	}
	*end = rotation_mul(
		rotation_mul(rotation_inverse(along_bone(model, pose, bones->bone)), before), *end);
}

/* The rolls are all measured first, because rolling one bone changes the next one's local rotation.
 */
void twist_spread(const struct model *model, struct transform *pose)
{
	const struct twist_bone *bones = model->physique.twist_bones;
	const int count = model->physique.twist_bone_count;
	float rolls[MAX_TWIST_BONES], own = 0, next = 0;

	for (int i = 0; i < count; i++) {
		const enum human_joint bone = bones[i].bone;
		if (i == 0 || bone != bones[i - 1].bone) {
			own = part_roll(model, pose, bone, t_pose_direction(bone));
			next = part_roll(model, pose, bone + 1, t_pose_direction(bone));
		}
		rolls[i] = bones[i].of_own * own + bones[i].of_next * next;
	}
	for (int first = 0, end = 1; end <= count; end++) {
		if (end == count || bones[end].bone != bones[first].bone) {
			roll_bone(model, &bones[first], &rolls[first], end - first, pose);
			first = end;
		}
	}
}
