#include "motion/tracking/pose_solver.h"

#define DOWN VEC3(0, -1, 0)

/* How far a straight limb may seem to bend backwards: the sine of 5 degrees. */
#define MOST_BACKWARDS 0.087f

/* The geometry and limits of a left limb, in its trunk's frame. */
struct anatomy {
	vec3s along, hinge; /* The T-pose's axes. Flexing is counter-clockwise about the hinge. */
	vec3s middle; /* The centre of the upper bone's range, far from the twist's singularity. */
	vec3s resting;
	float resting_bend, most_twist; /* Both are in degrees. */
};

static const struct anatomy *anatomy_of(enum human_joint top)
{
	static const struct anatomy arm = {{{1, 0, 0}},          {{0, -1, 0}}, {{0.75f, -0.2f, 0.63f}},
	                                   {{0.17f, -0.98f, 0}}, 12,           135};
	static const struct anatomy leg = {{{0, -1, 0}},     {{1, 0, 0}}, {{0, -0.8f, 0.6f}},
	                                   {{0.02f, -1, 0}}, 0,           90};
	return human_joint_left(top) == HUMAN_LEFT_SHOULDER ? &arm : &leg;
}

static float fold(float angle, float most)
{
	const float size = fabsf(angle);
	return size <= most ? angle : copysignf(most * (GLM_PIf - size) / (GLM_PIf - most), angle);
}

/* Returns the angle about `axis` that takes `from` nearest to `to`. Past `most` it falls off, to
 * zero at half a turn, where it would otherwise jump from one way round to the other. */
static float limb_twist(vec3s axis, vec3s from, vec3s to, float most)
{
	return fold(atan2f(glms_vec3_dot(glms_vec3_cross(from, to), axis),
	                   glms_vec3_dot(vec3_reject(from, axis), to)),
	            most);
}

/* Rotates `base` towards `wanted` by the fraction `confidence`, limited as in limb_twist(). */
static versors limb_within(versors base, versors wanted, float most, float confidence)
{
	const float angle = rotation_angle_between(base, wanted);
	return rotation_blend(base, wanted,
	                      angle > most ? confidence * fold(angle, most) / angle : confidence);
}

/* A right limb is solved as the reflection of a left one. */
static vec3s into_trunk(enum human_joint top, versors trunk, vec3s direction)
{
	const vec3s local = rotation_apply(rotation_inverse(trunk), direction);
	return top == human_joint_left(top) ? local : vec3_mirrored(local);
}

static versors out_of_trunk(enum human_joint top, versors trunk, versors turn)
{
	const versors mirrored = {{turn.x, -turn.y, -turn.z, turn.w}};
	return rotation_mul(trunk, top == human_joint_left(top) ? turn : mirrored);
}

/* Returns the upper bone's rotation towards `direction`, with its default twist. */
static versors swing(const struct anatomy *limb, vec3s direction)
{
	const versors to_middle =
		rotation_mul(rotation_between(DOWN, limb->middle), rotation_between(limb->along, DOWN));
	return rotation_mul(rotation_between(limb->middle, direction), to_middle);
}

/* The straighter a limb, the less its bend says about its twist, and the slower that may change. */
static versors twist_to_bend(const struct anatomy *limb, versors upper, struct aim lower,
                             struct twist_state twisting)
{
	const vec3s along = rotation_apply(upper, limb->along);
	const vec3s flexing = glms_vec3_cross(rotation_apply(upper, limb->hinge), along);
	const float bend = glms_vec3_norm(glms_vec3_cross(along, lower.along));
	const float belief = lower.confidence * glm_smoothstep(0.05f, 0.5f, bend);
	const float wanted =
		belief * limb_twist(along, flexing, lower.along, glm_rad(limb->most_twist));
	const float slack = glm_rad(400 + 1000 * bend * bend) * twisting.seconds;

	*twisting.radians = glm_clamp(wanted, *twisting.radians - slack, *twisting.radians + slack);
	return rotation_mul(glms_quatv(*twisting.radians, along), upper);
}

static versors bend(const struct anatomy *limb, versors upper, struct aim lower)
{
	const vec3s flexing = glms_vec3_cross(limb->hinge, limb->along);
	const vec3s wanted = rotation_apply(rotation_inverse(upper), lower.along);
	const float backwards = -glms_vec3_dot(wanted, flexing);
	const vec3s possible = vec3_step(wanted, flexing, fmaxf(backwards - MOST_BACKWARDS, 0));

	return rotation_mul(upper,
	                    rotation_blend(glms_quatv(glm_rad(limb->resting_bend), limb->hinge),
	                                   rotation_between(limb->along, possible), lower.confidence));
}

struct limb_rotations limb_point(enum human_joint top, versors trunk, struct aim upper,
                                 struct aim lower, struct twist_state twisting)
{
	const struct anatomy *limb = anatomy_of(top);
	const vec3s resting = glms_vec3_normalize(
		vec3_step(into_trunk(top, trunk, DOWN), glms_vec3_sub(limb->resting, DOWN), 1));
	const versors swung = rotation_blend(
		swing(limb, resting), swing(limb, into_trunk(top, trunk, upper.along)), upper.confidence);

	lower.along = into_trunk(top, trunk, lower.along);
	const versors twisted = twist_to_bend(limb, swung, lower, twisting);
	return (struct limb_rotations){out_of_trunk(top, trunk, twisted),
	                               out_of_trunk(top, trunk, bend(limb, twisted, lower))};
}

vec3s limb_easy_pole(enum human_joint top, versors trunk, vec3s along)
{
	const struct anatomy *limb = anatomy_of(top);
	const versors turn = out_of_trunk(top, trunk, swing(limb, into_trunk(top, trunk, along)));

	/* This vector is the same on both sides, since it lies in the plane of the mirror. */
	return rotation_apply(turn, glms_vec3_cross(limb->along, limb->hinge));
}

static vec3s trusted(struct aim aim, vec3s otherwise)
{
	return rotation_apply(
		rotation_blend(NO_ROTATION, rotation_between(otherwise, aim.along), aim.confidence),
		otherwise);
}

/* Returns the rotation that takes +X to `left`, and +Y as near to `up` as that allows. */
static versors rotation_from_left_and_up(vec3s left, vec3s up)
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
	const versors pelvis = rotation_from_left_and_up(hips, up);
	const versors chest =
		limb_within(pelvis, rotation_from_left_and_up(shoulders, up), glm_rad(80), 1);
	const versors between = rotation_blend(pelvis, chest, 0.5f);

	humanoid_pose_set(pose, HUMAN_PELVIS, pelvis);
	humanoid_pose_set(pose, HUMAN_SPINE,
	                  rotation_mul(rotation_between(rotation_apply(between, AXIS_Y), up), between));
	humanoid_pose_set(pose, HUMAN_CHEST, chest);
}

static void solve_head(struct humanoid_pose *pose, const struct aim *aims)
{
	const struct aim ears = aims[BONE_VECTOR_EARS], face = aims[BONE_VECTOR_FACE];
	const versors chest = pose->rotations[HUMAN_CHEST];
	const versors by_nose =
		rotation_from_left_and_up(ears.along, glms_vec3_cross(face.along, ears.along));
	const versors head = limb_within(chest, rotation_mul(by_nose, rotation_about(0, -NOSE_DROOP)),
	                                 glm_rad(80), fminf(ears.confidence, face.confidence));

	humanoid_pose_set(pose, HUMAN_NECK, rotation_blend(chest, head, 0.5f));
	humanoid_pose_set(pose, HUMAN_HEAD, head);
}

/* Returns the rotation of a hand or a foot, which points along `axis` in the T-pose. */
static versors point_end(versors above, vec3s axis, struct aim aim)
{
	const versors pointing =
		rotation_mul(rotation_between(rotation_apply(above, axis), aim.along), above);
	return limb_within(above, pointing, glm_rad(65), aim.confidence);
}

static void solve_arm(struct humanoid_pose *pose, const struct aim *aims, enum side side,
                      struct twist_state twisting)
{
	const enum human_joint top = human_joint_on(side, HUMAN_LEFT_SHOULDER);
	const struct aim *own = &aims[bone_vector_on(side, BONE_VECTOR_UPPER_ARM)], knuckles = own[3];
	const struct limb_rotations arm =
		limb_point(top, pose->rotations[HUMAN_CHEST], own[0], own[1], twisting);
	const versors hand = point_end(arm.lower, side == LEFT ? AXIS_X : VEC3(-1, 0, 0), own[2]);
	const float twist =
		knuckles.confidence * limb_twist(rotation_apply(hand, AXIS_X), rotation_apply(hand, AXIS_Z),
	                                     knuckles.along, glm_rad(100));

	humanoid_pose_set(pose, top, arm.upper);
	humanoid_pose_set(pose, top + 1, arm.lower);
	humanoid_pose_set(pose, top + 2, rotation_mul(hand, rotation_about(0, twist)));
	humanoid_pose_share_roll(pose, top + 1);
}

static void solve_leg(struct humanoid_pose *pose, const struct aim *aims, enum side side,
                      struct twist_state twisting)
{
	const enum human_joint top = human_joint_on(side, HUMAN_LEFT_HIP);
	const struct aim *own = &aims[bone_vector_on(side, BONE_VECTOR_THIGH)];
	const struct limb_rotations leg =
		limb_point(top, pose->rotations[HUMAN_PELVIS], own[0], own[1], twisting);

	humanoid_pose_set(pose, top, leg.upper);
	humanoid_pose_set(pose, top + 1, leg.lower);
	humanoid_pose_set(pose, top + 2, point_end(leg.lower, AXIS_Z, own[2]));
}

struct humanoid_pose solve_humanoid_pose(const struct aim aims[BONE_VECTOR_COUNT],
                                         struct twists *twists, float seconds)
{
	struct humanoid_pose pose = {0};

	solve_trunk(&pose, aims);
	solve_head(&pose, aims);
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		solve_arm(&pose, aims, side, (struct twist_state){&twists->arms[side], seconds});
		solve_leg(&pose, aims, side, (struct twist_state){&twists->legs[side], seconds});
	}
	return pose;
}
