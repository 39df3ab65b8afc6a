#include "motion/shoulder_rhythm.h"

/* These are how far a collar bone turns for an arm that points up, down, and ahead or behind. */
#define MOST_ELEVATION glm_rad(32)
#define MOST_DEPRESSION glm_rad(5)
#define MOST_PROTRACTION glm_rad(14)

/* Returns the rotation of the highest part of the spine that the pose gives. */
static versors chest_rotation(const struct humanoid_pose *humanoid_pose)
{
	static const enum human_joint parts[] = {HUMAN_UPPER_CHEST, HUMAN_CHEST, HUMAN_SPINE,
	                                         HUMAN_PELVIS};
	for (int i = 0; i < COUNT_OF(parts); i++)
		if (humanoid_pose_has(humanoid_pose, parts[i]))
			return humanoid_pose->rotations[parts[i]];
	return NO_ROTATION;
}

void shoulder_rhythm_apply(struct humanoid_pose *humanoid_pose)
{
	const versors chest = chest_rotation(humanoid_pose);

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const enum human_joint shoulder = human_joint_on(side, HUMAN_LEFT_SHOULDER);
		if (humanoid_pose_has(humanoid_pose, HUMAN_LEFT_COLLAR + side) ||
		    !humanoid_pose_has(humanoid_pose, shoulder))
			continue;

		const float outwards = side == LEFT ? 1 : -1;
		const vec3s arm = rotation_apply(
			rotation_mul(rotation_inverse(chest), humanoid_pose->rotations[shoulder]),
			VEC3(outwards, 0, 0));
		const float elevation =
			MOST_ELEVATION * ease_in_out(arm.y) - MOST_DEPRESSION * ease_in_out(-arm.y);
		const float protraction = MOST_PROTRACTION * arm.z * (1 - 0.5f * outwards * arm.x);
		const versors turn = rotation_mul(rotation_about(1, -outwards * protraction),
		                                  rotation_about(2, outwards * elevation));
		humanoid_pose_set(humanoid_pose, HUMAN_LEFT_COLLAR + side, rotation_mul(chest, turn));
	}
}
