#include "motion/ik_pose.h"

#include "math/two_bone_ik.h"
#include "motion/apply_pose.h"
#include "motion/tracking/pose_solver.h"

static struct node_pose rotation_pose(const struct figure *figure, enum human_joint part,
                                      enum pose_space space, versors rotation)
{
	return (struct node_pose){figure_joint_node(figure, figure->body.model->humanoid.joints[part]),
	                          space,
	                          {PART_ROTATION, {rotation}, PLACEMENT_XYZW}};
}

void pose_from_sensors(struct motion *motion, struct scene *scene, struct figure *figure,
                       mat4s to_world, uint32_t joints, nanoseconds now, nanoseconds over)
{
	const struct humanoid *human = &figure->body.model->humanoid;
	const versors facing = transform_from_matrix(to_world).rotation;
	struct node_pose poses[HUMAN_JOINT_COUNT];
	struct pose_request request = {poses, .figure = figure, .over = over};

	for (enum human_joint part = 0; part < HUMAN_JOINT_COUNT; part++) {
		if (!(joints >> part & 1) || human->joints[part] == NO_JOINT)
			continue;
		const versors rotation =
			rotation_mul(sensors_rotation(figure->sensors, part), human->t_pose[part]);
		poses[request.count++] =
			rotation_pose(figure, part, SPACE_WORLD, rotation_mul(facing, rotation));
	}
	if (request.count)
		motion_pose(motion, scene, &request, now);
}

/* A humanoid's local transforms, to be worked on in the figure's frame. */
struct ik_rig {
	const struct model *model;
	struct transform *pose;
};

static vec3s position_of(struct ik_rig rig, enum human_joint part)
{
	return model_joint_position(rig.model, rig.pose, rig.model->humanoid.joints[part]);
}

static versors rotation_of(struct ik_rig rig, int joint)
{
	versors rotation = NO_ROTATION;
	for (; joint != NO_PARENT; joint = rig.model->parents.items[joint])
		rotation = rotation_mul(rig.pose[joint].rotation, rotation);
	return rotation;
}

static versors part_rotation(struct ik_rig rig, enum human_joint part)
{
	const struct humanoid *human = &rig.model->humanoid;
	return rotation_mul(rotation_of(rig, human->joints[part]),
	                    rotation_inverse(human->t_pose[part]));
}

/* Sets a part's rotation from the T-pose, and returns the joint's new local rotation. */
static versors set_part_rotation(struct ik_rig rig, enum human_joint part, versors rotation)
{
	const int joint = rig.model->humanoid.joints[part];
	const versors above = rotation_of(rig, rig.model->parents.items[joint]);
	return rig.pose[joint].rotation = glms_quat_normalize(rotation_mul(
			   rotation_inverse(above), rotation_mul(rotation, rig.model->humanoid.t_pose[part])));
}

static struct limb_rotations bend_limb(struct ik_rig rig, enum human_joint top, vec3s target,
                                       const vec3s *pole)
{
	const bool on_chest = human_joint_left(top) == HUMAN_LEFT_SHOULDER &&
	                      rig.model->humanoid.joints[HUMAN_CHEST] != NO_JOINT;
	const versors trunk = part_rotation(rig, on_chest ? HUMAN_CHEST : HUMAN_PELVIS);
	const vec3s root = position_of(rig, top), middle = position_of(rig, top + 1);
	const vec3s along = vec3_unit_or(glms_vec3_sub(target, root), AXIS_Z);
	const vec3s easy = limb_easy_pole(top, trunk, along);

	const struct two_bone_ik reach = two_bone_ik_solve(
		glms_vec3_distance(root, middle), glms_vec3_distance(middle, position_of(rig, top + 2)),
		glms_vec3_scale(along, fmaxf(glms_vec3_distance(root, target), 1e-4f)),
		pole ? vec3_unit_or(vec3_reject(glms_vec3_sub(*pole, root), along), easy) : easy);
	return limb_point(top, trunk, (struct aim){vec3_unit_or(reach.upper, along), 1},
	                  (struct aim){vec3_unit_or(reach.lower, along), 1},
	                  (struct twist_state){&(float){0}, INFINITY});
}

/* With the lower foot as the anchor, a foot that reaches leaves the other one planted. Its target
 * cannot be below the planted foot, which is on the floor. */
static void stand_on_other_foot(struct figure *figure, struct ik_rig rig, enum human_joint ankle,
                                vec3s *target)
{
	const enum side other = ankle == HUMAN_LEFT_ANKLE ? RIGHT : LEFT;

	target->y = fmaxf(target->y, position_of(rig, human_joint_on(other, HUMAN_LEFT_ANKLE)).y);
	if (figure->anchor.planted != other)
		anchor_release(&figure->anchor);
	figure->anchor.planted = other;
}

float pose_to_reach(struct motion *motion, struct scene *scene, const struct reach_request *request,
                    nanoseconds now)
{
	struct figure *figure = request->figure;
	const enum human_joint end = request->end, top = end - 2;
	const bool is_leg = human_joint_left(end) == HUMAN_LEFT_ANKLE;
	const struct ik_rig rig = {figure->body.model, motion_target_pose(motion, scene, figure)};
	const mat4s to_world = request->to_world;
	mat4s to_figure;

	affine_invert(to_world, &to_figure);
	const vec3s pole = mat4_point(to_figure, request->pole);
	vec3s target = mat4_point(to_figure, request->position);
	if (is_leg && figure->anchor.mode == ANCHOR_LOWER_FOOT)
		stand_on_other_foot(figure, rig, end, &target);

	/* A hand turns with its forearm, but a foot keeps its orientation. */
	const versors end_rotation = part_rotation(rig, end);
	const struct limb_rotations limb =
		bend_limb(rig, top, target, request->has_pole ? &pole : NULL);
	const versors rotations[] = {limb.upper, limb.lower, end_rotation};
	struct node_pose poses[COUNT_OF(rotations)];
	struct pose_request pose = {poses, is_leg ? 3 : 2, figure, .over = request->over};

	for (int i = 0; i < pose.count; i++)
		poses[i] = rotation_pose(figure, top + i, SPACE_LOCAL,
		                         set_part_rotation(rig, top + i, rotations[i]));
	const float miss =
		glms_vec3_distance(mat4_point(to_world, position_of(rig, end)), request->position);
	motion_pose(motion, scene, &pose, now);
	return miss;
}
