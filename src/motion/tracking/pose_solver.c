#include "motion/tracking/pose_solver.h"

static void set_rotation(struct humanoid_pose *pose, enum human_joint part, versors rotation)
{
	pose->turns[part] = rotation;
	pose->turned |= UINT64_C(1) << part;
}

static vec3s trusted(struct aim aim, vec3s otherwise)
{
	return rotation_apply(
		rotation_blend(NO_ROTATION, rotation_between(otherwise, aim.along), aim.confidence),
		otherwise);
}

/* Returns the rotation that takes +X to `left`, and +Y as near to `up` as that allows. */
static versors lying_along(vec3s left, vec3s up)
{
	const vec3s forward = vec3_unit_or(glms_vec3_cross(left, up), glms_vec3_ortho(left));
	return rotation_from_axes(left, glms_vec3_cross(forward, left), forward);
}

static vec3s across(vec3s left, vec3s up)
{
	return vec3_unit_or(vec3_reject(left, up), AXIS_X);
}

/* If the hips or the shoulders are not trusted, the other pair gives their direction. */
static void solve_trunk(struct humanoid_pose *pose, const struct aim *aims)
{
	const vec3s up = trusted(aims[BONE_VECTOR_SPINE], AXIS_Y);
	const vec3s hips =
		trusted(aims[BONE_VECTOR_HIPS], across(trusted(aims[BONE_VECTOR_SHOULDERS], AXIS_X), up));
	const vec3s shoulders = trusted(aims[BONE_VECTOR_SHOULDERS], across(hips, up));
	const versors pelvis = lying_along(hips, up);
	const versors chest = limb_within(pelvis, lying_along(shoulders, up), glm_rad(80), 1);
	const versors between = rotation_blend(pelvis, chest, 0.5f);

	set_rotation(pose, HUMAN_PELVIS, pelvis);
	set_rotation(pose, HUMAN_SPINE,
	             rotation_mul(rotation_between(rotation_apply(between, AXIS_Y), up), between));
	set_rotation(pose, HUMAN_CHEST, chest);
}

static void solve_head(struct humanoid_pose *pose, const struct aim *aims)
{
	const struct aim ears = aims[BONE_VECTOR_EARS], face = aims[BONE_VECTOR_FACE];
	const versors chest = pose->turns[HUMAN_CHEST];
	const versors by_nose = lying_along(ears.along, glms_vec3_cross(face.along, ears.along));
	const versors head = limb_within(chest, rotation_mul(by_nose, rotation_about(0, -NOSE_DROOP)),
	                                 glm_rad(80), fminf(ears.confidence, face.confidence));

	set_rotation(pose, HUMAN_NECK, rotation_blend(chest, head, 0.5f));
	set_rotation(pose, HUMAN_HEAD, head);
}

/* Returns the rotation of a hand or a foot, which points along `axis` in the T-pose. */
static versors point_end(versors above, vec3s axis, struct aim aim)
{
	const versors pointing =
		rotation_mul(rotation_between(rotation_apply(above, axis), aim.along), above);
	return limb_within(above, pointing, glm_rad(65), aim.confidence);
}

static void solve_arm(struct humanoid_pose *pose, const struct aim *aims, enum side side,
                      struct twisting twisting)
{
	const enum human_joint top = human_joint_on(side, HUMAN_LEFT_SHOULDER);
	const struct aim *own = &aims[bone_vector_on(side, BONE_VECTOR_UPPER_ARM)], knuckles = own[3];
	const struct limb_rotations arm =
		limb_point(top, pose->turns[HUMAN_CHEST], own[0], own[1], twisting);
	const versors hand = point_end(arm.lower, side == LEFT ? AXIS_X : VEC3(-1, 0, 0), own[2]);
	const float twist =
		knuckles.confidence * limb_twist(rotation_apply(hand, AXIS_X), rotation_apply(hand, AXIS_Z),
	                                     knuckles.along, glm_rad(100));

	set_rotation(pose, top, arm.upper);
	set_rotation(pose, top + 1, arm.lower);
	set_rotation(pose, top + 2, rotation_mul(hand, rotation_about(0, twist)));
	humanoid_pose_share_roll(pose, top + 1);
}

static void solve_leg(struct humanoid_pose *pose, const struct aim *aims, enum side side,
                      struct twisting twisting)
{
	const enum human_joint top = human_joint_on(side, HUMAN_LEFT_HIP);
	const struct aim *own = &aims[bone_vector_on(side, BONE_VECTOR_THIGH)];
	const struct limb_rotations leg =
		limb_point(top, pose->turns[HUMAN_PELVIS], own[0], own[1], twisting);

	set_rotation(pose, top, leg.upper);
	set_rotation(pose, top + 1, leg.lower);
	set_rotation(pose, top + 2, point_end(leg.lower, AXIS_Z, own[2]));
}

struct humanoid_pose solve_humanoid_pose(const struct aim aims[BONE_VECTOR_COUNT],
                                         struct twists *twists, float seconds)
{
	struct humanoid_pose pose = {0};

	solve_trunk(&pose, aims);
	solve_head(&pose, aims);
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		solve_arm(&pose, aims, side, (struct twisting){&twists->arms[side], seconds});
		solve_leg(&pose, aims, side, (struct twisting){&twists->legs[side], seconds});
	}
	return pose;
}
