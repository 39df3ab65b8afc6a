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
	for (enum human_joint i = 0; i < HUMAN_PART_COUNT; i++) {
		if (human->joints[i] == NO_JOINT)
			continue;
		gesture.turns[i] = rotation_mul(space->rotations.items[human->joints[i]],
		                                rotation_inverse(human->t_pose[i]));
		gesture.turned |= UINT64_C(1) << i;
	}
	return gesture;
}

/* The arms must hang from a joint that turns as theirs did. */
static void shorten_spine(struct gesture *gesture, const struct humanoid *target)
{
	if (gesture_turns(gesture, HUMAN_UPPER_CHEST) &&
	    target->joints[HUMAN_UPPER_CHEST] == NO_JOINT) {
		gesture->turns[HUMAN_SPINE] = gesture->turns[HUMAN_CHEST];
		gesture->turns[HUMAN_CHEST] = gesture->turns[HUMAN_UPPER_CHEST];
	}
}

void retarget_sample(struct gesture_space *space, const struct model *source,
                     const struct clip *clip, double seconds, const struct model *target,
                     struct transform *pose)
{
	gesture_space_reserve(space, source);
	struct gesture gesture = read_gesture(space, source, clip, seconds);

	shorten_spine(&gesture, &target->humanoid);
	gesture_share_roll(&gesture, HUMAN_LEFT_ELBOW);
	gesture_share_roll(&gesture, HUMAN_RIGHT_ELBOW);
	array_for_each(weight, &target->weights)
		pose[*weight] = target->rest.items[*weight];
	gesture_perform(&gesture, target, space, pose);
}
