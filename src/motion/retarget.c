#include "motion/retarget.h"

static struct gesture read_gesture(struct gesture_space *space, const struct model *source,
                                   const struct clip *clip, double seconds)
{
	const struct humanoid *human = &source->humanoid;
	const struct footing footing = {rotation_mul(clip->to_front, clip->footing.upright),
	                                clip->footing.origin};
	struct transform *pose = space->pose.items;
	const mat4s *worlds = space->worlds.items;

	clip_sample(source, clip, fmax(seconds, clip_start(clip)), pose);
	pose_stand(pose, footing);
	pose_rotations(source, pose, space->rotations.items);
	chain_resolve(pose, source->parents.items, source->joints.count, space->worlds.items);

	const float clearance = foot_clearance(humanoid_feet(human, worlds), clip->planted) -
	                        clip_floor_level(clip, seconds);
	struct gesture gesture = {
		.hips = glms_vec3_divs(humanoid_hips(human, worlds), human->leg_length),
		.clearance = clearance / human->leg_length,
	};
	for (enum human_joint i = 0; i < HUMAN_JOINT_COUNT; i++) {
		if (human->joints[i] == NO_JOINT)
			continue;
		gesture.turns[i] = rotation_mul(space->rotations.items[human->joints[i]],
		                                rotation_inverse(human->t_pose[i]));
		gesture.turned |= 1U << i;
	}
	return gesture;
}

void retarget_sample(struct gesture_space *space, const struct model *source,
                     const struct clip *clip, double seconds, const struct model *target,
                     struct transform *pose)
{
	gesture_space_reserve(space, source);
	const struct gesture gesture = read_gesture(space, source, clip, seconds);
	gesture_perform(&gesture, target, space, pose);
}
