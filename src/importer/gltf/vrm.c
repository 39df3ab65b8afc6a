#include "importer/gltf/vrm.h"

#include <string.h>

struct avatar {
	struct gltf *gltf;
	const struct tree *tree;
	struct import_scene *imported;
	float weights[LIMIT_JOINTS]; /* Each morph's weight in the expression being read. */
};

/* Exporters write -1 for a bone or a morph that is not there. */
static json_object *unless_negative(json_object *index)
{
	return json_object_get_int(index) < 0 ? NULL : index;
}

static void give_role(const struct avatar *avatar, json_object *bone, const char *role)
{
	const struct tree_node *node =
		tree_follow(avatar->tree, avatar->gltf, unless_negative(json_member(bone, "node")));
	if (node && role) {
		struct joint *joint = &avatar->imported->model->joints.items[node->joint];
		g_free(joint->role);
		joint->role = g_strdup(role);
	}
}

static void bind_morph(struct avatar *avatar, const struct tree_node *node, json_object *bind,
                       float full_weight)
{
	const int morph =
		gltf_integer(avatar->gltf, unless_negative(json_member(bind, "index")), NO_INDEX);
	const float weight = gltf_number(avatar->gltf, json_member(bind, "weight"), full_weight);

	if (morph >= node->morph_count)
		input_warn(avatar->gltf->input, "an expression uses morph %d of '%s', which has only %d",
		           morph, avatar->imported->model->joints.items[node->joint].name,
		           node->morph_count);
	else if (morph != NO_INDEX)
		avatar->weights[node->first_morph + morph] += weight / full_weight;
}

static void add_deltas(vec3s **sum, const vec3s *deltas, int count, float weight)
{
	if (deltas && !*sum)
		*sum = g_new0(vec3s, count);
	for (int i = 0; deltas && i < count; i++)
		(*sum)[i] = vec3_step((*sum)[i], deltas[i], weight);
}

static void add_summed_target(struct primitive *primitive, const float *weights, int channel)
{
	struct morph_target sum = {.channel = channel};

	array_for_each(target, &primitive->targets) {
		const float weight = weights[target->channel];
		if (weight != 0) {
			add_deltas(&sum.positions, target->positions, primitive->vertices.count, weight);
			add_deltas(&sum.normals, target->normals, primitive->vertices.count, weight);
		}
	}
	if (sum.positions)
		array_append(&primitive->targets, sum);
}

/* Adds an expression as a new morph target: the weighted sum of those bound since the last call. */
static void add_expression(struct avatar *avatar, const char *name)
{
	struct model *model = avatar->imported->model;
	if (!gltf_may_have_joints(avatar->gltf, model->joints.count + model->morphs.count + 1))
		return;

	/* An expression is often named after its morph, which one weight would then move twice. */
	for (int i = 0; i < model->morphs.count; i++) {
		struct morph_channel *morph = &model->morphs.items[i];
		if (avatar->weights[i] != 0 && g_str_equal(morph->label, name)) {
			g_free(morph->label);
			morph->label = g_strdup(morph->name);
		}
	}
	const int channel = import_scene_add_morph(avatar->imported, 0, name, 0);
	array_for_each(primitive, &avatar->imported->primitives)
		add_summed_target(primitive, avatar->weights, channel);
	memset(avatar->weights, 0, sizeof(avatar->weights));
}

/* VRM 1 shifted the thumb's bone names by one joint towards its tip. */
static const char *vrm1_spelling(const char *bone)
{
	static const char *const thumbs[][2] = {
		{"leftThumbProximal", "leftThumbMetacarpal"},
		{"leftThumbIntermediate", "leftThumbProximal"},
		{"rightThumbProximal", "rightThumbMetacarpal"},
		{"rightThumbIntermediate", "rightThumbProximal"},
	};
	for (int i = 0; i < COUNT_OF(thumbs); i++)
		if (!g_strcmp0(bone, thumbs[i][0]))
			return thumbs[i][1];
	return bone;
}

static void read_vrm0_group(struct avatar *avatar, json_object *group)
{
	const char *preset = gltf_name(json_member(group, "presetName"));
	const char *name =
		preset && strcmp(preset, "unknown") != 0 ? preset : gltf_name(json_member(group, "name"));
	json_object *binds = json_member(group, "binds");
	if (!name)
		return;

	for (int i = 0; i < gltf_count(avatar->gltf, binds); i++) {
		json_object *bind = gltf_at(binds, i);
		json_object *mesh =
			gltf_follow(avatar->gltf, unless_negative(json_member(bind, "mesh")), "meshes");
		array_for_each(node, &avatar->tree->nodes) {
			if (mesh && node->mesh == mesh)
				bind_morph(avatar, node, bind, 100);
		}
	}
	add_expression(avatar, name);
}

static void read_vrm0(struct avatar *avatar, json_object *vrm)
{
	json_object *bones = json_member(json_member(vrm, "humanoid"), "humanBones");
	json_object *groups = json_member(json_member(vrm, "blendShapeMaster"), "blendShapeGroups");

	for (int i = 0; i < gltf_count(avatar->gltf, bones); i++)
		give_role(avatar, gltf_at(bones, i), vrm1_spelling(json_string(gltf_at(bones, i), "bone")));
	for (int i = 0; i < gltf_count(avatar->gltf, groups); i++)
		read_vrm0_group(avatar, gltf_at(groups, i));
}

static void read_vrm1_bones(const struct avatar *avatar, json_object *vrm)
{
	json_object *bones = json_member(json_member(vrm, "humanoid"), "humanBones");
	if (!json_object_is_type(bones, json_type_object))
		return;
	json_object_object_foreach(bones, role, bone)
		give_role(avatar, bone, role);
}

static void read_vrm1_expressions(struct avatar *avatar, json_object *expressions)
{
	if (!json_object_is_type(expressions, json_type_object))
		return;

	json_object_object_foreach(expressions, name, expression) {
		json_object *binds = json_member(expression, "morphTargetBinds");
		for (int i = 0; i < gltf_count(avatar->gltf, binds); i++) {
			json_object *bind = gltf_at(binds, i);
			const struct tree_node *node =
				tree_follow(avatar->tree, avatar->gltf, unless_negative(json_member(bind, "node")));
			if (node)
				bind_morph(avatar, node, bind, 1);
		}
		add_expression(avatar, name);
	}
}

void vrm_read(struct gltf *gltf, const struct tree *tree, struct import_scene *imported)
{
	struct avatar avatar = {.gltf = gltf, .tree = tree, .imported = imported};
	json_object *vrm1 = gltf_extension(gltf->root, "VRMC_vrm");
	json_object *expressions = json_member(vrm1, "expressions");

	if (!vrm1)
		read_vrm0(&avatar, gltf_extension(gltf->root, "VRM"));
	read_vrm1_bones(&avatar, vrm1 ? vrm1 : gltf_extension(gltf->root, "VRMC_vrm_animation"));
	read_vrm1_expressions(&avatar, json_member(expressions, "preset"));
	read_vrm1_expressions(&avatar, json_member(expressions, "custom"));
}
