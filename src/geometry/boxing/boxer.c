#include "geometry/boxing/boxer.h"

#include "geometry/boxing/boxer_clips.h"
#include "geometry/boxing/boxer_mesh.h"
#include "rig/calibrate.h"

/* The T-pose joints of the trunk and the left side. The right side mirrors the left. */
static const struct {
	int parent;
	vec3s position;
} skeleton[HUMAN_RIGHT_SHOULDER] = {
	[HUMAN_PELVIS] = {NO_PARENT, {{0, 0.98f, 0}}},
	[HUMAN_SPINE] = {HUMAN_PELVIS, {{0, 1.10f, 0}}},
	[HUMAN_CHEST] = {HUMAN_SPINE, {{0, 1.26f, 0}}},
	[HUMAN_NECK] = {HUMAN_CHEST, {{0, 1.50f, -0.01f}}},
	[HUMAN_HEAD] = {HUMAN_NECK, {{0, 1.60f, 0}}},
	[HUMAN_LEFT_SHOULDER] = {HUMAN_CHEST, {{0.195f, 1.44f, 0}}},
	[HUMAN_LEFT_ELBOW] = {HUMAN_LEFT_SHOULDER, {{0.485f, 1.44f, 0}}},
	[HUMAN_LEFT_WRIST] = {HUMAN_LEFT_ELBOW, {{0.745f, 1.44f, 0}}},
	[HUMAN_LEFT_HIP] = {HUMAN_PELVIS, {{0.09f, 0.93f, 0}}},
	[HUMAN_LEFT_KNEE] = {HUMAN_LEFT_HIP, {{0.09f, 0.51f, 0}}},
	[HUMAN_LEFT_ANKLE] = {HUMAN_LEFT_KNEE, {{0.09f, 0.085f, 0}}},
	[HUMAN_LEFT_TOE] = {HUMAN_LEFT_ANKLE, {{0.09f, 0.02f, 0.135f}}},
};

vec3s boxer_joint(enum human_joint joint)
{
	const vec3s left = skeleton[human_joint_left(joint)].position;
	return VEC3(joint == human_joint_left(joint) ? left.x : -left.x, left.y, left.z);
}

static int parent_of(enum human_joint joint)
{
	const int parent = skeleton[human_joint_left(joint)].parent;
	return parent < HUMAN_LEFT_SHOULDER ? parent : (int)joint - 1;
}

struct model *boxer_create(void)
{
	struct model *model = model_create();
	for (enum human_joint joint = 0; joint < HUMAN_JOINT_COUNT; joint++) {
		const int parent = parent_of(joint);
		const vec3s from = parent == NO_PARENT ? GLMS_VEC3_ZERO : boxer_joint(parent);
		model_add_joint(model, human_boxer_names[joint] ?: human_joint_names[joint], parent,
		                glms_vec3_sub(boxer_joint(joint), from));
	}

	/* Calibration can only guess at the unit and the floor, which are known here. */
	rig_calibrate(model, 0);
	model->metres_per_unit = 1;
	model->alignment = NO_ALIGNMENT;
	model->humanoid.sole =
		(struct foot_heights){boxer_joint(HUMAN_LEFT_ANKLE).y, boxer_joint(HUMAN_LEFT_TOE).y};

	array_append(&model->meshes, boxer_mesh_build());
	boxer_add_clips(model);
	return model;
}
