#include "rig/posed_model.h"

#include <string.h>

vec3s snap_to_axis(vec3s direction, float radians)
{
	direction = glms_vec3_normalize(direction);
	for (int axis = 0; axis < 3; axis++) {
		vec3s snapped = GLMS_VEC3_ZERO;
		snapped.raw[axis] = copysignf(1, direction.raw[axis]);
		if (fabsf(direction.raw[axis]) > cosf(radians))
			return snapped;
	}
	return direction;
}

void posed_model_init(struct posed_model *posed, const struct model *model)
{
	*posed = (struct posed_model){
		.model = model,
		.pose = g_new(struct transform, model->joints.count),
		.rotations = g_new(versors, model->joints.count),
		.worlds = g_new(mat4s, model->joints.count),
	};
}

void posed_model_finish(struct posed_model *posed)
{
	g_free(posed->pose);
	g_free(posed->rotations);
	g_free(posed->worlds);
}

void posed_model_set_pose(struct posed_model *posed, const struct clip *clip, int frame,
                          struct root_alignment alignment)
{
	const struct model *model = posed->model;
	if (clip)
		clip_sample(model, clip, frame * clip->frame_time, posed->pose);
	else
		memcpy(posed->pose, model->rest.items, sizeof(*posed->pose) * model->rest.count);
	pose_align_root(posed->pose, alignment);
	posed_model_resolve(posed);
}

void posed_model_set_t_pose(struct posed_model *posed)
{
	const struct model *model = posed->model;

	for (int joint = 0; joint < model->joints.count; joint++) {
		posed->pose[joint] = model->rest.items[joint];
		posed->pose[joint].rotation = model->joints.items[joint].straight;
	}
	pose_align_root(posed->pose, model->alignment);
	posed_model_resolve(posed);
}

void posed_model_resolve(struct posed_model *posed)
{
	const struct model *model = posed->model;
	pose_rotations(model, posed->pose, posed->rotations);
	chain_resolve(posed->pose, model->parents.items, model->joints.count, posed->worlds);
}

void posed_model_set_rotation(struct posed_model *posed, int joint, versors rotation)
{
	const versors above =
		joint ? posed->rotations[posed->model->parents.items[joint]] : NO_ROTATION;
	posed->pose[joint].rotation = rotation_mul(rotation_inverse(above), rotation);
	posed_model_resolve(posed);
}

void posed_model_turn(struct posed_model *posed, versors turn)
{
	const int pelvis = model_pelvis(posed->model);
	posed_model_set_rotation(posed, pelvis, rotation_mul(turn, posed->rotations[pelvis]));
}

vec3s posed_model_origin(const struct posed_model *posed, versors upright, float floor)
{
	const struct model *model = posed->model;
	const vec3s centre = model->is_humanoid ? humanoid_hips(&model->humanoid, posed->worlds)
	                                        : mat4_origin(posed->worlds[0]);
	return rotation_apply(rotation_inverse(upright), VEC3(centre.x, floor, centre.z));
}

static vec3s tip_of(const struct posed_model *posed, int joint)
{
	return mat4_point(posed->worlds[joint], posed->model->joints.items[joint].tip);
}

struct bounds posed_model_bounds(const struct posed_model *posed)
{
	/* Joints that do not hang from the pelvis carry or control the body, and may lie anywhere. */
	const struct model *model = posed->model;
	const int first = model_pelvis(model);
	struct bounds bounds = BOUNDS_EMPTY;

	for (int joint = first; joint < model->joints.count; joint++)
		if (chain_descends(model->parents.items, joint, first))
			bounds = bounds_with(bounds_with(bounds, mat4_origin(posed->worlds[joint])),
			                     tip_of(posed, joint));
	return bounds;
}

vec3s posed_model_point(const struct posed_model *posed, enum human_joint joint)
{
	return mat4_origin(posed->worlds[posed->model->humanoid.joints[joint]]);
}

vec3s posed_model_bone(const struct posed_model *posed, enum human_joint joint)
{
	const int *joints = posed->model->humanoid.joints;
	const vec3s end = joints[joint + 1] == NO_JOINT ? tip_of(posed, joints[joint])
	                                                : posed_model_point(posed, joint + 1);
	return glms_vec3_sub(end, posed_model_point(posed, joint));
}

static vec3s between_pair(const struct posed_model *posed, enum human_joint left)
{
	return glms_vec3_center(posed_model_point(posed, left),
	                        posed_model_point(posed, human_joint_on(RIGHT, left)));
}

vec3s posed_model_up(const struct posed_model *posed)
{
	return vec3_towards(between_pair(posed, HUMAN_LEFT_HIP),
	                    between_pair(posed, HUMAN_LEFT_SHOULDER));
}

vec3s posed_model_left(const struct posed_model *posed, enum human_joint left)
{
	return vec3_towards(posed_model_point(posed, human_joint_on(RIGHT, left)),
	                    posed_model_point(posed, left));
}

bool posed_model_stands(const struct posed_model *posed)
{
	const vec3s legs =
		vec3_towards(between_pair(posed, HUMAN_LEFT_ANKLE), between_pair(posed, HUMAN_LEFT_HIP));
	return glms_vec3_dot(legs, posed_model_up(posed)) > 0.8f &&
	       glms_vec3_dot(posed_model_left(posed, HUMAN_LEFT_HIP),
	                     posed_model_left(posed, HUMAN_LEFT_SHOULDER)) > 0.7f;
}

float posed_model_most_bend(const struct posed_model *posed)
{
	static const enum human_joint tops[] = {HUMAN_LEFT_SHOULDER, HUMAN_RIGHT_SHOULDER,
	                                        HUMAN_LEFT_HIP, HUMAN_RIGHT_HIP};
	float most = 0;

	for (int i = 0; i < COUNT_OF(tops); i++)
		most = fmaxf(most, glms_vec3_angle(posed_model_bone(posed, tops[i]),
		                                   posed_model_bone(posed, tops[i] + 1)));
	return most;
}

bool posed_model_has_axis_across(const struct posed_model *posed, enum human_joint part)
{
	const versors rotation = posed->rotations[posed->model->humanoid.joints[part]];
	const vec3s across =
		rotation_apply(rotation_inverse(rotation), posed_model_left(posed, HUMAN_LEFT_HIP));
	return glms_vec3_max(glms_vec3_abs(across)) > cosf(glm_rad(4));
}
