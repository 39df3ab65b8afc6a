#include "motion/retarget.h"

/* A moment of motion, free of any one skeleton. Lengths are in legs. */
struct gesture {
	versors turns[HUMAN_JOINT_COUNT]; /* from the T-pose, about the figure's axes */
	vec3s hips;
	float clearance; /* under the lower foot */
};

void retarget_space_finish(struct retarget_space *space)
{
	g_free(space->pose.items);
	g_free(space->rotations.items);
	g_free(space->worlds.items);
}

static struct gesture read_gesture(struct retarget_space *space, const struct model *source,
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
	for (enum human_joint i = 0; i < HUMAN_JOINT_COUNT; i++)
		if (human->joints[i] != NO_JOINT)
			gesture.turns[i] = rotation_mul(space->rotations.items[human->joints[i]],
			                                rotation_inverse(human->t_pose[i]));
	return gesture;
}

/* The part that a joint of the target plays, if the source has that part too. */
static enum human_joint shared_part(const struct humanoid *source, const struct humanoid *target,
                                    int joint)
{
	enum human_joint part = 0;
	while (part < HUMAN_JOINT_COUNT &&
	       (target->joints[part] != joint || source->joints[part] == NO_JOINT))
		part++;
	return part;
}

static void turn_joints(const struct gesture *gesture, const struct humanoid *source,
                        const struct model *target, versors *rotations, struct transform *pose)
{
	for (int joint = 0; joint < target->joints.count; joint++) {
		const enum human_joint part = shared_part(source, &target->humanoid, joint);
		const versors above = joint ? rotations[target->parents.items[joint]] : NO_ROTATION;
		const versors straight = target->joints.items[joint].straight;

		if (part < HUMAN_JOINT_COUNT)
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

void retarget_sample(struct retarget_space *space, const struct model *source,
                     const struct clip *clip, double seconds, const struct model *target,
                     struct transform *pose)
{
	const int most_joints = MAX(source->joints.count, target->joints.count);
	array_reserve(&space->pose, most_joints);
	array_reserve(&space->rotations, most_joints);
	array_reserve(&space->worlds, most_joints);

	const struct gesture gesture = read_gesture(space, source, clip, seconds);
	turn_joints(&gesture, &source->humanoid, target, space->rotations.items, pose);
	place_body(&gesture, target, space->worlds.items, pose);
}
