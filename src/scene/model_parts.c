#include "scene/model_parts.h"

#include "base/did_you_mean.h"

#define MATERIAL_PREFIX "material:"

bool *model_drawing_joints(const struct model *model)
{
	bool *draws = g_new0(bool, model->joints.count);

	array_for_each(mesh, &model->meshes) {
		array_for_each(submesh, &(*mesh)->submeshes)
			if (submesh->joint != NO_JOINT)
				draws[submesh->joint] = true;
		array_for_each(bone, &(*mesh)->bones)
			draws[bone->joint] |= bone->extreme_count > 0;
	}
	return draws;
}

/* Returns whether the file has a node of that name, which draws or has a descendant that does. */
static bool names_covering_node(const struct model *model, const bool *draws, const char *name)
{
	const int joint = model_find_joint(model, name);
	if (joint == NO_JOINT || strcmp(model->joints.items[joint].name, name) != 0)
		return false;

	for (int other = joint; other < model->joints.count; other++)
		if (draws[other] && chain_descends(model->parents.items, other, joint))
			return true;
	return false;
}

static const char *find_material(const struct model *model, const char *name)
{
	array_for_each(material, &model->materials)
		if (!g_strcmp0(material->name, name))
			return material->name;
	return NULL;
}

static bool fail_unknown_part(const struct model *model, const char *name, struct error *error)
{
	struct suggestion nearest = {.typed = name};
	g_auto(GStrv) names = model_part_names(model);

	for (char **candidate = names; *candidate; candidate++)
		suggestion_consider(&nearest, *candidate);
	array_for_each(joint, &model->joints)
		suggestion_consider(&nearest, joint->name);
	for (enum human_joint part = 0; model->is_humanoid && part < HUMAN_JOINT_COUNT; part++)
		if (model->humanoid.joints[part] != NO_JOINT)
			suggestion_consider(&nearest, human_joint_names[part]);

	const char *hint = suggestion_text(&nearest);
	return fail(error, ERROR_UNKNOWN_NODE, "the model has no link, node or material '%.200s'%s",
	            name, *hint ? hint : "; ringside inspect MODEL lists its parts");
}

bool model_find_part(const struct model *model, const char *name, struct part_target *target,
                     struct error *error)
{
	*target = (struct part_target){model_find_joint(model, name), find_material(model, name)};
	if (target->joint != NO_JOINT && target->material) {
		g_autofree bool *draws = model_drawing_joints(model);
		if (names_covering_node(model, draws, name))
			target->material = NULL;
	} else if (target->joint == NO_JOINT && g_str_has_prefix(name, MATERIAL_PREFIX)) {
		target->material = find_material(model, name + strlen(MATERIAL_PREFIX)) ?: target->material;
	}
	if (target->material)
		target->joint = NO_JOINT;
	return target->material || target->joint != NO_JOINT || fail_unknown_part(model, name, error);
}

/* Returns for each material whether a mesh or a variant uses it. The caller frees the result. */
static bool *find_used_materials(const struct model *model)
{
	bool *used = g_new0(bool, model->materials.count + 1);

	array_for_each(mesh, &model->meshes)
		array_for_each(submesh, &(*mesh)->submeshes)
			if (submesh->material != NO_MATERIAL)
				used[submesh->material] = true;
	array_for_each(variant, &model->variants)
		array_for_each(swap, &variant->swaps)
			used[swap->to] = true;
	return used;
}

char **model_part_names(const struct model *model)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();
	g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
	g_autofree bool *draws = model_drawing_joints(model);
	g_autofree bool *used = find_used_materials(model);

	for (int joint = 0; joint < model->joints.count; joint++)
		if (draws[joint])
			g_strv_builder_add(names, model->joints.items[joint].name);
	for (int i = 0; i < model->materials.count; i++) {
		char *name = model->materials.items[i].name;
		if (!used[i] || !name || !g_hash_table_add(listed, name))
			continue;
		g_autofree char *prefixed = g_strconcat(MATERIAL_PREFIX, name, NULL);
		g_strv_builder_add(names, names_covering_node(model, draws, name) ? prefixed : name);
	}
	return g_strv_builder_end(names);
}
