#include "rig/posed_model.h"

#include <string.h>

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

void posed_model_resolve(struct posed_model *posed)
{
	const struct model *model = posed->model;
	pose_rotations(model, posed->pose, posed->rotations);
	chain_resolve(posed->pose, model->parents.items, model->joints.count, posed->worlds);
}

static vec3s tip_of(const struct posed_model *posed, int joint)
{
	return mat4_point(posed->worlds[joint], posed->model->joints.items[joint].tip);
}

struct bounds posed_model_bounds(const struct posed_model *posed)
{
	/* Joints above the pelvis only carry the body about, and may lie anywhere. */
	const struct model *model = posed->model;
	const int first = model_pelvis(model);
	struct bounds bounds = BOUNDS_EMPTY;

	for (int joint = first; joint < model->joints.count; joint++)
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
