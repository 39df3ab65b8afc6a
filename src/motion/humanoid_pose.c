#include "motion/humanoid_pose.h"

#include "motion/foot_pinning.h"
#include "motion/self_contact.h"
#include "motion/shoulder_rhythm.h"
#include "motion/twist_spread.h"

/* In the T-pose a forearm lies along X. */
void humanoid_pose_share_roll(struct humanoid_pose *humanoid_pose, enum human_joint elbow)
{
	if (!humanoid_pose_has(humanoid_pose, elbow + 1))
		return;

	const versors wrist = rotation_mul(rotation_inverse(humanoid_pose->rotations[elbow]),
	                                   humanoid_pose->rotations[elbow + 1]);
	humanoid_pose->rotations[elbow] = rotation_mul(
		humanoid_pose->rotations[elbow], rotation_about(0, roll_about(wrist, AXIS_X) / 2));
}

void humanoid_pose_space_reserve(struct humanoid_pose_space *space, const struct model *model)
{
	array_reserve(&space->pose, model->joints.count);
	array_reserve(&space->rotations, model->joints.count);
	array_reserve(&space->worlds, model->joints.count);
}

void humanoid_pose_space_finish(struct humanoid_pose_space *space)
{
	g_free(space->pose.items);
	g_free(space->seam.items);
	g_free(space->rotations.items);
	g_free(space->worlds.items);
}

static void rotate_joints(const struct humanoid_pose *humanoid_pose, const struct model *target,
                          versors *rotations, struct transform *pose)
{
	for (int joint = 0; joint < target->joints.count; joint++) {
		const enum human_joint part = target->joints.items[joint].part;
		const versors above = joint ? rotations[target->parents.items[joint]] : NO_ROTATION;
		const versors straight = target->joints.items[joint].straight;

		if (humanoid_pose_has(humanoid_pose, part))
			rotations[joint] =
				rotation_mul(humanoid_pose->rotations[part], target->humanoid.t_pose[part]);
		else
			rotations[joint] = rotation_mul(joint ? above : target->alignment.upright, straight);
		pose[joint] = target->rest.items[joint];
		pose[joint].rotation = rotation_mul(rotation_inverse(above), rotations[joint]);
	}
}

static void pose_skeleton(const struct humanoid_pose *humanoid_pose, const struct model *target,
                          struct humanoid_pose_space *space, struct transform *pose)
{
	rotate_joints(humanoid_pose, target, space->rotations.items, pose);
	chain_resolve(pose, target->parents.items, target->joints.count, space->worlds.items);
}

/* The height comes from the feet, not the hips: with other proportions, the same angles at the
 * same hip height would leave the soles above the floor or through it. */
static void place_body(const struct humanoid_pose *humanoid_pose, const struct model *target,
                       const mat4s *worlds, struct transform *pose)
{
	const struct humanoid *human = &target->humanoid;
	const float airborne = glm_smoothstep(FLOOR_NOISE, 3 * FLOOR_NOISE, humanoid_pose->clearance);
	vec3s shift = glms_vec3_sub(glms_vec3_scale(humanoid_pose->hips, human->leg_length),
	                            humanoid_hips(human, worlds));
	shift.y =
		airborne * humanoid_pose->clearance * human->leg_length - model_sole_height(target, worlds);
	pose->position = glms_vec3_add(pose->position, shift);
}

static void pose_body(const struct humanoid_pose *humanoid_pose, const struct model *target,
                      struct humanoid_pose_space *space, struct transform *pose)
{
	struct humanoid_pose fitted = *humanoid_pose;

	humanoid_pose_space_reserve(space, target);
	shoulder_rhythm_apply(&fitted);
	pose_skeleton(&fitted, target, space, pose);
	if (fitted.self_contact &&
	    self_contact_solve(&fitted, target, space->worlds.items, space->rotations.items))
		pose_skeleton(&fitted, target, space, pose);
	place_body(&fitted, target, space->worlds.items, pose);
}

void humanoid_pose_apply(const struct humanoid_pose *humanoid_pose, const struct model *target,
                         struct humanoid_pose_space *space, struct transform *pose)
{
	pose_body(humanoid_pose, target, space, pose);
	twist_spread(target, pose);
}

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
	pose_align_root(pose, alignment);
	pose_rotations(source, pose, space->rotations.items);
	chain_resolve(pose, source->parents.items, source->joints.count, space->worlds.items);

	const float clearance = foot_clearance(humanoid_feet(human, worlds), clip->planted) -
	                        clip_floor_level(clip, seconds);
	struct humanoid_pose humanoid_pose = {
		.hips = glms_vec3_divs(humanoid_hips(human, worlds), human->leg_length),
		.clearance = clearance / human->leg_length,
		.contacts = hand_contacts_of_model(source, worlds, space->rotations.items),
	};
	for (enum human_joint i = 0; i < HUMAN_PART_COUNT; i++)
		if (human->joints[i] != NO_JOINT)
			humanoid_pose_set(&humanoid_pose, i, humanoid_turn(human, space->rotations.items, i));
	if (!clip->moves_collars)
		humanoid_pose.given &=
			~(UINT64_C(1) << HUMAN_LEFT_COLLAR | UINT64_C(1) << HUMAN_RIGHT_COLLAR);
	return humanoid_pose;
}

/* If the target has no upper chest, its chest takes that rotation, since the arms hang from it. */
void retarget_adapt(struct humanoid_pose *humanoid_pose, const struct humanoid *target)
{
	if (humanoid_pose_has(humanoid_pose, HUMAN_UPPER_CHEST) &&
	    target->joints[HUMAN_UPPER_CHEST] == NO_JOINT) {
		humanoid_pose->rotations[HUMAN_SPINE] = humanoid_pose->rotations[HUMAN_CHEST];
		humanoid_pose->rotations[HUMAN_CHEST] = humanoid_pose->rotations[HUMAN_UPPER_CHEST];
	}
	humanoid_pose_share_roll(humanoid_pose, HUMAN_LEFT_ELBOW);
	humanoid_pose_share_roll(humanoid_pose, HUMAN_RIGHT_ELBOW);
}

/* The trunk, the head, the limbs and the feet can be guessed better than another body tells them.
 */
static bool is_hard_to_guess(enum human_joint part)
{
	return part == HUMAN_NECK || part == HUMAN_LEFT_WRIST || part == HUMAN_RIGHT_WRIST ||
	       part > HUMAN_UPPER_CHEST;
}

static void borrow_neutral_pose(struct humanoid_pose *humanoid_pose, const struct humanoid *source,
                                const struct humanoid *target)
{
	for (enum human_joint part = 0; part < HUMAN_PART_COUNT; part++)
		if (source->joints[part] != NO_JOINT && target->joints[part] != NO_JOINT &&
		    is_hard_to_guess(part))
			humanoid_pose->rotations[part] =
				rotation_mul(rotation_mul(humanoid_pose->rotations[part], source->t_pose[part]),
			                 rotation_inverse(target->t_pose[part]));
}

void retarget_sample(struct humanoid_pose_space *space, const struct model *source,
                     const struct clip *clip, double seconds, const struct model *target,
                     struct retarget_options options, struct transform *pose)
{
	humanoid_pose_space_reserve(space, source);
	struct humanoid_pose humanoid_pose = read_humanoid_pose(space, source, clip, seconds);

	if (options.borrows_neutral)
		borrow_neutral_pose(&humanoid_pose, &source->humanoid, &target->humanoid);
	humanoid_pose.self_contact = options.self_contact;
	retarget_adapt(&humanoid_pose, &target->humanoid);
	pose_body(&humanoid_pose, target, space, pose);
	foot_pinning_apply(clip, seconds, target, space, pose);
	twist_spread(target, pose);
}
