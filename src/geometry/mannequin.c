#include "geometry/mannequin.h"

#include "base/limit.h"
#include "geometry/lod.h"
#include "geometry/mesh_builder.h"

enum { MOST_VERTICES_A_BONE = 256 };

/* Returns a bone's largest radius in metres, by the nearest humanoid joint at or above it. */
static float max_radius(const struct model *model, int joint)
{
	static const float radii[HUMAN_RIGHT_SHOULDER] = {
		[HUMAN_PELVIS] = 0.075f,     [HUMAN_SPINE] = 0.085f,      [HUMAN_CHEST] = 0.06f,
		[HUMAN_NECK] = 0.04f,        [HUMAN_HEAD] = 0.012f,       [HUMAN_LEFT_SHOULDER] = 0.048f,
		[HUMAN_LEFT_ELBOW] = 0.038f, [HUMAN_LEFT_WRIST] = 0.018f, [HUMAN_LEFT_HIP] = 0.07f,
		[HUMAN_LEFT_KNEE] = 0.052f,  [HUMAN_LEFT_ANKLE] = 0.034f, [HUMAN_LEFT_TOE] = 0.022f,
	};
	if (!model->is_humanoid)
		return 0.05f;

	for (; joint != NO_PARENT; joint = model->parents.items[joint]) {
		const enum human_joint part = model->joints.items[joint].part;
		if (part == HUMAN_UPPER_CHEST)
			return radii[HUMAN_CHEST];
		if (part == HUMAN_CHEST && model->humanoid.joints[HUMAN_UPPER_CHEST] != NO_JOINT)
			return radii[HUMAN_SPINE];
		if (part < HUMAN_JOINT_COUNT)
			return radii[human_joint_left(part)];
	}
	return 0;
}

/* Returns a builder in the joint's own frame, on a mesh that has room for one more bone. */
static struct mesh_builder builder_on(struct model *model, int joint)
{
	struct mesh *mesh = model->meshes.count ? model->meshes.items[model->meshes.count - 1] : NULL;
	if (!mesh || mesh->bones.count == MESH_MAX_BONES ||
	    mesh->vertices.count > MESH_MAX_VERTICES - MOST_VERTICES_A_BONE) {
		mesh = mesh_create();
		array_append(&model->meshes, mesh);
	}
	if (mesh->bones.count == 0 || mesh->bones.items[mesh->bones.count - 1].joint != joint)
		array_append(&mesh->bones,
		             (struct bone){.joint = joint, .inverse_bind = GLMS_MAT4_IDENTITY_INIT});

	struct mesh_builder builder = builder_for(mesh);
	builder.bone = mesh->bones.count - 1;
	builder.style.gloss = 0.35f;
	builder.sides = 12;
	return builder;
}

/* Returns the length of a metre in a joint's own frame, which its ancestors may have scaled. */
static float metre_in(const struct model *model, int joint)
{
	const mat4s matrix = model_joint_matrix(model, model->rest.items, joint);
	const float metre =
		1 / (model->metres_per_unit * cbrtf(fabsf(glms_mat3_det(glms_mat4_pick3(matrix)))));

	return metre < LIMIT_MAGNITUDE ? metre : 0;
}

static void add_capsule(struct model *model, int joint, vec3s end)
{
	const float length = glms_vec3_norm(end);
	const float radius = fminf(max_radius(model, joint) * metre_in(model, joint), 0.6f * length);
	if (radius > 0)
		build_capsule(builder_on(model, joint), GLMS_VEC3_ZERO, radius, end, 0.72f * radius);
}

static void add_head(struct model *model, int joint)
{
	const versors upright = rotation_inverse(model->humanoid.t_pose[HUMAN_HEAD]);
	const struct mesh_builder in_metres =
		builder_scaled(builder_at(builder_on(model, joint), GLMS_VEC3_ZERO, upright),
	                   glms_vec3_broadcast(metre_in(model, joint)));

	build_ellipsoid(in_metres, VEC3(0, 0.04f, 0.015f), VEC3(0.08f, 0.112f, 0.095f));
	build_ellipsoid(in_metres, VEC3(0, 0.025f, 0.103f), VEC3(0.014f, 0.026f, 0.018f));
}

void mannequin_add_meshes(struct model *model)
{
	for (int joint = 0; joint < model->joints.count; joint++) {
		for (int child = joint + 1; child < model->joints.count; child++)
			if (model->parents.items[child] == joint)
				add_capsule(model, joint, model->rest.items[child].position);

		if (model->is_humanoid && joint == model->humanoid.joints[HUMAN_HEAD])
			add_head(model, joint);
		else
			add_capsule(model, joint, model->joints.items[joint].tip);
	}
	array_for_each(mesh, &model->meshes) {
		mesh_seal(*mesh);
		mesh_add_levels(*mesh);
	}
}
