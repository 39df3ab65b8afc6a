#include "motion/tracking/solve.h"

static void turn(struct gesture *gesture, enum human_joint part, versors rotation)
{
	gesture->turns[part] = rotation;
	gesture->turned |= UINT64_C(1) << part;
}

static vec3s trusted(struct aim aim, vec3s otherwise)
{
	return rotation_apply(
		rotation_blend(NO_ROTATION, rotation_between(otherwise, aim.along), aim.trust), otherwise);
}

/* Takes +X to `left`, and +Y as near to `up` as that allows. */
static versors lying_along(vec3s left, vec3s up)
{
	const vec3s forward = vec3_unit_or(glms_vec3_cross(left, up), glms_vec3_ortho(left));
	return rotation_from_axes(left, glms_vec3_cross(forward, left), forward);
}

static vec3s across(vec3s left, vec3s up)
{
	return vec3_unit_or(vec3_reject(left, up), AXIS_X);
}

/* Hips and shoulders each stand in for the other. */
static void solve_trunk(struct gesture *gesture, const struct aim *aims)
{
	const vec3s up = trusted(aims[SPAN_SPINE], AXIS_Y);
	const vec3s hips = trusted(aims[SPAN_HIPS], across(trusted(aims[SPAN_SHOULDERS], AXIS_X), up));
	const vec3s shoulders = trusted(aims[SPAN_SHOULDERS], across(hips, up));
	const versors pelvis = lying_along(hips, up);
	const versors chest = limb_within(pelvis, lying_along(shoulders, up), glm_rad(80), 1);
	const versors between = rotation_blend(pelvis, chest, 0.5f);

	turn(gesture, HUMAN_PELVIS, pelvis);
	turn(gesture, HUMAN_SPINE,
	     rotation_mul(rotation_between(rotation_apply(between, AXIS_Y), up), between));
	turn(gesture, HUMAN_CHEST, chest);
}

static void solve_head(struct gesture *gesture, const struct aim *aims)
{
	const struct aim ears = aims[SPAN_EARS], face = aims[SPAN_FACE];
	const versors chest = gesture->turns[HUMAN_CHEST];
	const versors by_nose = lying_along(ears.along, glms_vec3_cross(face.along, ears.along));
	const versors head = limb_within(chest, rotation_mul(by_nose, rotation_about(0, -NOSE_DROOP)),
	                                 glm_rad(80), fminf(ears.trust, face.trust));

	turn(gesture, HUMAN_NECK, rotation_blend(chest, head, 0.5f));
	turn(gesture, HUMAN_HEAD, head);
}

/* A hand or a foot, which points along `axis` in the T-pose. */
static versors point_end(versors above, vec3s axis, struct aim aim)
{
	const versors pointing =
		rotation_mul(rotation_between(rotation_apply(above, axis), aim.along), above);
	return limb_within(above, pointing, glm_rad(65), aim.trust);
}

static void solve_arm(struct gesture *gesture, const struct aim *aims, enum side side,
                      struct twisting twisting)
{
	const enum human_joint top = human_joint_on(side, HUMAN_LEFT_SHOULDER);
	const struct aim *own = &aims[span_on(side, SPAN_UPPER_ARM)], knuckles = own[3];
	const struct limb_turns arm =
		limb_point(top, gesture->turns[HUMAN_CHEST], own[0], own[1], twisting);
	const versors hand = point_end(arm.lower, side == LEFT ? AXIS_X : VEC3(-1, 0, 0), own[2]);
	const float twist =
		knuckles.trust * limb_twist(rotation_apply(hand, AXIS_X), rotation_apply(hand, AXIS_Z),
	                                knuckles.along, glm_rad(100));

	turn(gesture, top, arm.upper);
	turn(gesture, top + 1, arm.lower);
	turn(gesture, top + 2, rotation_mul(hand, rotation_about(0, twist)));
	gesture_share_roll(gesture, top + 1);
}

static void solve_leg(struct gesture *gesture, const struct aim *aims, enum side side,
                      struct twisting twisting)
{
	const enum human_joint top = human_joint_on(side, HUMAN_LEFT_HIP);
	const struct aim *own = &aims[span_on(side, SPAN_THIGH)];
	const struct limb_turns leg =
		limb_point(top, gesture->turns[HUMAN_PELVIS], own[0], own[1], twisting);

	turn(gesture, top, leg.upper);
	turn(gesture, top + 1, leg.lower);
	turn(gesture, top + 2, point_end(leg.lower, AXIS_Z, own[2]));
}

struct gesture solve_gesture(const struct aim aims[SPAN_COUNT], struct twists *twists,
                             float seconds)
{
	struct gesture gesture = {0};

	solve_trunk(&gesture, aims);
	solve_head(&gesture, aims);
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		solve_arm(&gesture, aims, side, (struct twisting){&twists->arms[side], seconds});
		solve_leg(&gesture, aims, side, (struct twisting){&twists->legs[side], seconds});
	}
	return gesture;
}
