#include "geometry/boxing/boxer_pose.h"

#include "geometry/boxing/boxer.h"
#include "math/two_bone_ik.h"

void boxer_pose_add(struct boxer_pose *pose, const struct boxer_pose *difference, float amount)
{
	union terms {
		struct boxer_pose pose;
		float all[sizeof(struct boxer_pose) / sizeof(float)];
	} sum = {*pose}, addend = {*difference};

	for (int i = 0; i < COUNT_OF(sum.all); i++)
		sum.all[i] += amount * addend.all[i];
	*pose = sum.pose;
}

/* Yaw is applied first, so that a lean is towards the opponent however side-on the boxer stands. */
static versors from_angles(vec3s degrees)
{
	return rotation_from_euler(glms_vec3_scale(degrees, glm_rad(1)), EULER_YXZ);
}

static versors relative(versors parent, versors child)
{
	return rotation_mul(rotation_inverse(parent), child);
}

static vec3s bone_after(enum human_joint joint)
{
	return glms_vec3_sub(boxer_joint(joint + 1), boxer_joint(joint));
}

static vec3s place_point(const struct transform *place, vec3s point)
{
	return glms_vec3_add(place->position, rotation_apply(place->rotation, point));
}

/* Returns the rotation of a bone whose T-pose direction is `rest` and hinge is `rest_hinge`. */
static versors orient_bone(vec3s rest, vec3s rest_hinge, vec3s direction, vec3s hinge)
{
	const versors from = rotation_from_axes(rest, rest_hinge, glms_vec3_cross(rest, rest_hinge));
	const versors to = rotation_from_axes(direction, hinge, glms_vec3_cross(direction, hinge));
	return rotation_mul(to, rotation_inverse(from));
}

/* Sets a limb's top two joints under `parent`. Returns the lower one's model-space rotation. */
static versors solve_limb(enum human_joint top, vec3s rest_hinge, versors parent, vec3s target,
                          vec3s pole, versors *rotations)
{
	const struct two_bone_ik ik = two_bone_ik_solve(
		glms_vec3_norm(bone_after(top)), glms_vec3_norm(bone_after(top + 1)), target, pole);
	const vec3s rest = glms_vec3_normalize(bone_after(top));
	const versors upper = orient_bone(rest, rest_hinge, ik.upper, ik.hinge);
	const versors lower = orient_bone(rest, rest_hinge, ik.lower, ik.hinge);

	rotations[top] = relative(parent, upper);
	rotations[top + 1] = relative(upper, lower);
	return lower;
}

static void solve_arm(const struct boxer_pose *pose, enum side side, versors chest,
                      versors *rotations)
{
	const enum human_joint shoulder = human_joint_on(side, HUMAN_LEFT_SHOULDER);
	solve_limb(shoulder, VEC3(0, side == LEFT ? -1 : 1, 0), chest, pose->arms[side].wrist,
	           pose->arms[side].elbow, rotations);
	rotations[shoulder + 2] = rotation_about(0, glm_rad(pose->arms[side].roll));
}

/* The foot pivots on its ball, so lifting or turning the heel never slides it. */
static void solve_leg(const struct boxer_pose *pose, enum side side, const struct transform *place,
                      const struct transform *pelvis, versors *rotations)
{
	const enum human_joint hip = human_joint_on(side, HUMAN_LEFT_HIP);
	const float lift = glm_rad(pose->feet[side].heel_lift);
	const versors flat =
		rotation_mul(place->rotation, rotation_about(1, glm_rad(pose->feet[side].turn)));
	const versors foot = rotation_mul(flat, rotation_about(0, lift));

	const vec3s toe =
		place_point(place, vec3_step(pose->feet[side].ball, AXIS_Y, boxer_joint(hip + 3).y));
	const vec3s ankle = glms_vec3_sub(toe, rotation_apply(foot, bone_after(hip + 2)));
	const vec3s socket =
		place_point(pelvis, glms_vec3_sub(boxer_joint(hip), boxer_joint(HUMAN_PELVIS)));
	const versors shin = solve_limb(hip, AXIS_X, pelvis->rotation, glms_vec3_sub(ankle, socket),
	                                rotation_apply(flat, AXIS_Z), rotations);

	rotations[hip + 2] = relative(shin, foot);
	rotations[hip + 3] = rotation_about(0, -lift);
}

vec3s boxer_pose_solve(const struct boxer_pose *pose, const struct boxer_pose_places *places,
                       versors rotations[HUMAN_JOINT_COUNT])
{
	const versors hips = from_angles(pose->pelvis_angles);
	const versors chest = from_angles(pose->chest_angles);
	const versors head = from_angles(pose->head_angles);
	const struct transform pelvis = transform_rigid(place_point(&places->body, pose->hips),
	                                                rotation_mul(places->body.rotation, hips));

	rotations[HUMAN_PELVIS] = pelvis.rotation;
	rotations[HUMAN_SPINE] = rotations[HUMAN_CHEST] =
		rotation_blend(NO_ROTATION, relative(hips, chest), 0.5f);
	rotations[HUMAN_NECK] = rotations[HUMAN_HEAD] =
		rotation_blend(NO_ROTATION, relative(chest, head), 0.5f);

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		solve_arm(pose, side, chest, rotations);
		solve_leg(pose, side, &places->feet[side], &pelvis, rotations);
	}
	return pelvis.position;
}
