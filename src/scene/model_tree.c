#include "scene/model_tree.h"

#include <string.h>

/* Gives the joint the next number, after any of its ancestors that have none. */
static void number_joint(const int *parents, int joint, int *numbers, int *count)
{
	if (joint == NO_PARENT || numbers[joint] != NO_JOINT)
		return;
	number_joint(parents, parents[joint], numbers, count);
	numbers[joint] = (*count)++;
}

static void permute(void *items, size_t size, const int *numbers, int count)
{
	g_autofree char *old = g_memdup2(items, size * count);

	for (int i = 0; i < count; i++)
		memcpy((char *)items + size * numbers[i], old + size * i, size);
}

static void renumber(int *joint, const int *numbers)
{
	*joint = *joint == NO_JOINT ? NO_JOINT : numbers[*joint];
}

static void renumber_mesh(struct mesh *mesh, const int *numbers)
{
	array_for_each(bone, &mesh->bones)
		renumber(&bone->joint, numbers);
	array_for_each(submesh, &mesh->submeshes)
		renumber(&submesh->joint, numbers);
	array_for_each(level, &mesh->levels)
		renumber_mesh(level->mesh, numbers);
}

static void renumber_model(struct model *model, const int *numbers)
{
	const int count = model->joints.count;

	permute(model->joints.items, sizeof(struct joint), numbers, count);
	permute(model->parents.items, sizeof(int), numbers, count);
	permute(model->rest.items, sizeof(struct transform), numbers, count);
	permute(model->in_file.items, sizeof(struct file_joint), numbers, count);
	for (int joint = 0; joint < count; joint++) {
		renumber(&model->parents.items[joint], numbers);
		renumber(&model->in_file.items[joint].parent, numbers);
		renumber(&model->joints.items[joint].mimic.leader, numbers);
	}
	array_for_each(morph, &model->morphs)
		renumber(&morph->owner, numbers);
	array_for_each(mesh, &model->meshes)
		renumber_mesh(*mesh, numbers);
	array_for_each(clip, &model->clips) {
		permute(clip->tracks, sizeof(struct track), numbers, count);
		array_for_each(curve, &clip->curves)
			if (curve->part != CURVE_WEIGHT)
				renumber(&curve->target, numbers);
	}
}

void model_set_parents(struct model *model, const int *parents)
{
	const int count = model->joints.count;
	g_autofree int *numbers = g_new(int, count);
	int numbered = 0;

	for (int joint = 0; joint < count; joint++) {
		array_append(&model->in_file,
		             (struct file_joint){g_strdup(model->joints.items[joint].name), joint,
		                                 model->parents.items[joint], model->rest.items[joint]});
		model->parents.items[joint] = parents[joint];
		numbers[joint] = NO_JOINT;
	}
	for (int joint = 0; joint < count; joint++)
		number_joint(parents, joint, numbers, &numbered);
	renumber_model(model, numbers);
	model_pose_from_file(model, model->rest.items);
}

void model_file_rest(const struct model *model, struct transform *pose)
{
	for (int joint = 0; joint < model->joints.count; joint++)
		pose[joint] =
			model->in_file.count ? model->in_file.items[joint].rest : model->rest.items[joint];
}

/* Returns a joint's matrix in a pose whose first `converted` joints have their new parents. */
static mat4s matrix_of(const struct model *model, const struct transform *pose, int converted,
                       int joint)
{
	mat4s product = GLMS_MAT4_IDENTITY_INIT;

	for (; joint > 0; joint = joint < converted ? model->parents.items[joint]
	                                            : model->in_file.items[joint].parent) {
		const mat4s local = transform_matrix(&pose[joint]);
		product = affine_mul(&local, &product);
	}
	return product;
}

/* A parent that is scaled to nothing takes its new child with it. */
void model_pose_from_file(const struct model *model, struct transform *pose)
{
	for (int next = 0; next < model->in_file.count; next++) {
		const int parent = model->parents.items[next];
		if (parent == model->in_file.items[next].parent)
			continue;

		const mat4s own = matrix_of(model, pose, next, next);
		mat4s to_parent;

		affine_invert(matrix_of(model, pose, next, parent), &to_parent);
		pose[next] = transform_from_matrix(affine_mul(&to_parent, &own));
	}
}
