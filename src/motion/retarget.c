#include "motion/retarget.h"

static struct humanoid_pose read_humanoid_pose(struct humanoid_pose_space *space,
                                               const struct model *source, const struct clip *clip,
                                               double seconds)
{
	const struct humanoid *human = &source->humanoid;
	const struct root_alignment alignment = {rotation_mul(clip->to_front, clip->alignment.upright),
	                                         clip->alignment.origin};
	struct transform *pose = space->pose.items;
	const mat4s *worlds = space->worlds.items;

	clip_sample(source, clip, fmax(seconds, clip_start(clip)), pose);
	pose_stand(pose, alignment);
	pose_rotations(source, pose, space->rotations.items);
	chain_resolve(pose, source->parents.items, source->joints.count, space->worlds.items);

	const float clearance = foot_clearance(humanoid_feet(human, worlds), clip->planted) -
	                        clip_floor_level(clip, seconds);
	struct humanoid_pose humanoid_pose = {
		.hips = glms_vec3_divs(humanoid_hips(human, worlds), human->leg_length),
		.clearance = clearance / human->leg_length,
	};
	for (enum human_joint i = 0; i < HUMAN_PART_COUNT; i++) {
		if (human->joints[i] == NO_JOINT)
			continue;
		humanoid_pose.turns[i] = rotation_mul(space->rotations.items[human->joints[i]],
		                                      rotation_inverse(human->t_pose[i]));
		humanoid_pose.turned |= UINT64_C(1) << i;
	}
	return humanoid_pose;
}

/* If the target has no upper chest, its chest takes that rotation, since the arms hang from it. */
void retarget_adapt(struct humanoid_pose *humanoid_pose, const struct humanoid *target)
{
	if (humanoid_pose_has(humanoid_pose, HUMAN_UPPER_CHEST) &&
	    target->joints[HUMAN_UPPER_CHEST] == NO_JOINT) {
		humanoid_pose->turns[HUMAN_SPINE] = humanoid_pose->turns[HUMAN_CHEST];
		humanoid_pose->turns[HUMAN_CHEST] = humanoid_pose->turns[HUMAN_UPPER_CHEST];
	}
	humanoid_pose_share_roll(humanoid_pose, HUMAN_LEFT_ELBOW);
	humanoid_pose_share_roll(humanoid_pose, HUMAN_RIGHT_ELBOW);
}

void retarget_sample(struct humanoid_pose_space *space, const struct model *source,
                     const struct clip *clip, double seconds, const struct model *target,
                     struct transform *pose)
{
	humanoid_pose_space_reserve(space, source);
	struct humanoid_pose humanoid_pose = read_humanoid_pose(space, source, clip, seconds);

	retarget_adapt(&humanoid_pose, &target->humanoid);
	humanoid_pose_apply(&humanoid_pose, target, space, pose);
}
