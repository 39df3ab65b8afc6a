#include "engine/part_coverage.h"

#include "base/multimap.h"

struct part_index {
	const struct model *model;
	int variant;
	struct multimap by_joint, by_material; /* Each leads from a name to the parts that have it. */

	/* For each joint, its nearest ancestor that has a part and draws nothing, or NO_JOINT. */
	int *groups;
};

static bool has_part(const struct part_index *index, int joint)
{
	return multimap_find(&index->by_joint, index->model->joints.items[joint].name, 0) !=
	       MULTIMAP_END;
}

static void find_groups(struct part_index *index)
{
	const struct model *model = index->model;
	g_autofree bool *draws = model_drawing_joints(model);

	index->groups = g_new(int, model->joints.count);
	index->groups[0] = NO_JOINT;
	for (int joint = 1; joint < model->joints.count; joint++) {
		const int parent = model->parents.items[joint];
		index->groups[joint] =
			!draws[parent] && has_part(index, parent) ? parent : index->groups[parent];
	}
}

/* Returns the innermost joint whose part covers what `joint` draws, or NO_JOINT. */
static int covering_joint(const struct part_index *index, int joint)
{
	return joint == NO_JOINT || has_part(index, joint) ? joint : index->groups[joint];
}

static const char *material_name(const struct part_index *index, const struct submesh *submesh)
{
	const struct material *material =
		model_material(index->model, submesh->material, index->variant);
	return material && material->name ? material->name : "";
}

/* Two submeshes get the same label if the same parts cover them. */
static int submesh_label(const struct part_index *index, const struct submesh *submesh)
{
	const int part = multimap_find(&index->by_material, material_name(index, submesh), 0);
	return part * (LIMIT_JOINTS + 1) + covering_joint(index, submesh->joint);
}

static void add_parts(struct covered_mesh *covered, const struct multimap *map, const char *name)
{
	multimap_for_each(part, map, name) {
		bool listed = false;
		array_for_each(earlier, &covered->parts)
			listed |= *earlier == part;
		if (!listed)
			array_append(&covered->parts, part);
	}
}

/* Adds the parts of the joint's groups, from the outside in, and then its own. */
static void add_joint_parts(struct covered_mesh *covered, const struct part_index *index, int joint)
{
	if (joint == NO_JOINT)
		return;
	add_joint_parts(covered, index, index->groups[joint]);
	add_parts(covered, &index->by_joint, index->model->joints.items[joint].name);
}

static void add_piece(struct part_coverage *coverage, const struct part_index *index,
                      const struct mesh *whole, struct mesh_piece piece)
{
	const struct submesh *submesh = &whole->submeshes.items[piece.submesh];
	struct covered_mesh covered = {piece.mesh};

	add_parts(&covered, &index->by_material, material_name(index, submesh));
	add_joint_parts(&covered, index, submesh->joint);
	add_joint_parts(&covered, index, whole->bones.items[piece.bone].joint);
	array_append(&coverage->meshes, covered);
}

static void add_mesh(struct part_coverage *coverage, const struct part_index *index,
                     struct mesh *mesh)
{
	g_autofree int *submesh_labels = g_new(int, mesh->submeshes.count);
	int bone_labels[MESH_MAX_BONES];

	for (int i = 0; i < mesh->submeshes.count; i++)
		submesh_labels[i] = submesh_label(index, &mesh->submeshes.items[i]);
	for (int i = 0; i < mesh->bones.count; i++)
		bone_labels[i] = covering_joint(index, mesh->bones.items[i].joint);

	struct mesh_split *split = mesh_split(mesh, submesh_labels, bone_labels);
	array_append(&coverage->splits, split);
	array_for_each(piece, &split->pieces)
		add_piece(coverage, index, mesh, *piece);
}

struct part_coverage part_coverage_create(const struct model *model, int variant,
                                          const struct part_target *targets, int count)
{
	struct part_index index = {model, variant};
	struct part_coverage coverage = {0};

	for (int part = 0; part < count; part++) {
		if (targets[part].material)
			multimap_add(&index.by_material, targets[part].material, part);
		else
			multimap_add(&index.by_joint, model->joints.items[targets[part].joint].name, part);
	}
	find_groups(&index);
	array_for_each(mesh, &model->meshes)
		add_mesh(&coverage, &index, *mesh);
	g_free(index.groups);
	multimap_finish(&index.by_joint);
	multimap_finish(&index.by_material);
	return coverage;
}

void part_coverage_finish(struct part_coverage *coverage)
{
	array_for_each(covered, &coverage->meshes)
		g_free(covered->parts.items);
	g_free(coverage->meshes.items);
	array_release_each(&coverage->splits, resource_unref);
}
