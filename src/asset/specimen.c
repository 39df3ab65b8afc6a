#include "asset/specimen.h"

#include <string.h>

void specimen_init(struct specimen *specimen, const struct model *model)
{
	*specimen = (struct specimen){
		.model = model,
		.pose = g_new(struct transform, model->joints.count),
		.rotations = g_new(versors, model->joints.count),
		.worlds = g_new(mat4s, model->joints.count),
	};
}

void specimen_finish(struct specimen *specimen)
{
	g_free(specimen->pose);
	g_free(specimen->rotations);
	g_free(specimen->worlds);
}

void specimen_take(struct specimen *specimen, const struct clip *clip, int frame,
                   struct footing footing)
{
	const struct model *model = specimen->model;
	if (clip)
		clip_sample(model, clip, frame * clip->frame_time, specimen->pose);
	else
		memcpy(specimen->pose, model->rest.items, sizeof(*specimen->pose) * model->rest.count);
	pose_stand(specimen->pose, footing);
	specimen_resolve(specimen);
}

void specimen_resolve(struct specimen *specimen)
{
	const struct model *model = specimen->model;
	pose_rotations(model, specimen->pose, specimen->rotations);
	chain_resolve(specimen->pose, model->parents.items, model->joints.count, specimen->worlds);
}

static vec3s tip_of(const struct specimen *specimen, int joint)
{
	return mat4_point(specimen->worlds[joint], specimen->model->joints.items[joint].tip);
}

struct bounds specimen_bounds(const struct specimen *specimen)
{
	/* Joints above the pelvis only carry the body about, and may lie anywhere. */
	const struct model *model = specimen->model;
	const int first = model_pelvis(model);
	struct bounds bounds = BOUNDS_EMPTY;

	for (int joint = first; joint < model->joints.count; joint++)
		bounds = bounds_with(bounds_with(bounds, mat4_origin(specimen->worlds[joint])),
		                     tip_of(specimen, joint));
	return bounds;
}

vec3s specimen_point(const struct specimen *specimen, enum human_joint joint)
{
	return mat4_origin(specimen->worlds[specimen->model->humanoid.joints[joint]]);
}

vec3s specimen_bone(const struct specimen *specimen, enum human_joint joint)
{
	const int *joints = specimen->model->humanoid.joints;
	const vec3s end = joints[joint + 1] == NO_JOINT ? tip_of(specimen, joints[joint])
	                                                : specimen_point(specimen, joint + 1);
	return glms_vec3_sub(end, specimen_point(specimen, joint));
}

static vec3s between_pair(const struct specimen *specimen, enum human_joint left)
{
	return glms_vec3_center(specimen_point(specimen, left),
	                        specimen_point(specimen, human_joint_on(RIGHT, left)));
}

vec3s specimen_up(const struct specimen *specimen)
{
	return vec3_towards(between_pair(specimen, HUMAN_LEFT_HIP),
	                    between_pair(specimen, HUMAN_LEFT_SHOULDER));
}

vec3s specimen_left(const struct specimen *specimen, enum human_joint left)
{
	return vec3_towards(specimen_point(specimen, human_joint_on(RIGHT, left)),
	                    specimen_point(specimen, left));
}

bool specimen_stands(const struct specimen *specimen)
{
	const vec3s legs = vec3_towards(between_pair(specimen, HUMAN_LEFT_ANKLE),
	                                between_pair(specimen, HUMAN_LEFT_HIP));
	return glms_vec3_dot(legs, specimen_up(specimen)) > 0.8f &&
	       glms_vec3_dot(specimen_left(specimen, HUMAN_LEFT_HIP),
	                     specimen_left(specimen, HUMAN_LEFT_SHOULDER)) > 0.7f;
}
