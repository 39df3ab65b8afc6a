#include "motion/tracking/support.h"

/* Other joints are left out, so that a skirt or a tail does not lift a figure that crouches. */
static bool bears_weight(enum human_joint part)
{
	if (part >= HUMAN_JOINT_COUNT)
		return part >= HUMAN_FINGERS && part < HUMAN_PART_COUNT;

	const enum human_joint left = human_joint_left(part);
	return left == HUMAN_HEAD || left == HUMAN_LEFT_ELBOW || left == HUMAN_LEFT_WRIST;
}

static float lowest_support(const struct model *model, const mat4s *worlds)
{
	float lowest = INFINITY;

	array_for_each(mesh, &model->meshes) {
		array_for_each(bone, &(*mesh)->bones) {
			if (!bears_weight(model->joints.items[bone->joint].part))
				continue;
			for (int i = 0; i < bone->extreme_count; i++)
				lowest = fminf(lowest, mat4_point(worlds[bone->joint], bone->extremes[i]).y);
		}
	}
	return lowest;
}

/* Poses the body, and returns how far its supports are under the floor, in the model's units. The
 * feet are levelled as if the body were `raised` by that many units. */
static float pose_and_measure(const struct body *body, const struct legs *legs,
                              struct humanoid_pose humanoid_pose, float raised,
                              struct humanoid_pose_space *space, struct transform *pose)
{
	const float clearance = humanoid_pose.clearance;

	humanoid_pose.clearance += raised / body->model->humanoid.leg_length;
	foot_lock_level_feet(legs, &humanoid_pose);
	humanoid_pose.clearance = clearance;
	body_apply_pose(body, &humanoid_pose, space, pose);

	/* The scratch space holds the joints as they were before the root was moved into place. */
	const mat4s *worlds = space->worlds.items;
	const float moved = pose->position.y / body->scale - mat4_origin(worlds[0]).y;
	return fmaxf(-(lowest_support(body->model, worlds) + moved), 0);
}

void support_apply_pose(const struct body *body, const struct legs *legs,
                        const struct humanoid_pose *humanoid_pose,
                        struct humanoid_pose_space *space, struct transform *pose)
{
	float depth = pose_and_measure(body, legs, *humanoid_pose, 0, space, pose);

	/* Feet that have left the floor need not lie flat. */
	if (depth > 0)
		depth = pose_and_measure(body, legs, *humanoid_pose, depth, space, pose);
	pose->position.y += depth * body->scale;
}
