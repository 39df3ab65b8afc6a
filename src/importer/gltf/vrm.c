/* Reads VRM's additions to glTF: the humanoid bone map, and expressions made of morph targets. */
#include <string.h>

#include "importer/gltf/document.h"

/* Exporters write -1 for a bone or a morph that is not there. */
static json_object *unless_negative(json_object *index)
{
	return json_object_get_int(index) < 0 ? NULL : index;
}

static const struct gltf_node *node_of(struct gltf *gltf, json_object *owner)
{
	return gltf_follow_node(gltf, unless_negative(json_member(owner, "node")));
}

static void give_role(struct gltf *gltf, json_object *bone, const char *role)
{
	const struct gltf_node *node = node_of(gltf, bone);
	if (node && role) {
		struct joint *joint = &gltf->imported->model->joints.items[node->joint];
		g_free(joint->role);
		joint->role = g_strdup(role);
	}
}

/* `weights` holds each morph's weight in the expression being read. */
static void bind_morph(struct gltf *gltf, const struct gltf_node *node, json_object *bind,
                       float full_weight, float *weights)
{
	const int morph = gltf_integer(gltf, unless_negative(json_member(bind, "index")), NO_INDEX);
	const float weight = gltf_number(gltf, json_member(bind, "weight"), full_weight);

	if (morph >= node->morph_count)
		input_warn(gltf->input, "an expression uses morph %d of '%s', which has only %d", morph,
		           gltf->imported->model->joints.items[node->joint].name, node->morph_count);
	else if (morph != NO_INDEX)
		weights[node->first_morph + morph] += weight / full_weight;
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

/* Adds an expression as a new morph target: the weighted sum of the others. */
static void add_expression(struct gltf *gltf, const char *name, const float *weights)
{
	struct model *model = gltf->imported->model;
	if (!gltf_may_add_joints(gltf, 1))
		return;

	/* An expression is often named after its morph, which one weight would then move twice. */
	for (int i = 0; i < model->morphs.count; i++) {
		struct morph_channel *morph = &model->morphs.items[i];
		if (weights[i] != 0 && g_str_equal(morph->label, name)) {
			g_free(morph->label);
			morph->label = g_strdup(morph->name);
		}
	}
	const int channel = import_scene_add_morph(gltf->imported, 0, name, 0);
	array_for_each(primitive, &gltf->imported->primitives)
		add_summed_target(primitive, weights, channel);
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

static void read_vrm0_group(struct gltf *gltf, json_object *group)
{
	const char *preset = gltf_name(json_member(group, "presetName"));
	const char *name =
		preset && strcmp(preset, "unknown") != 0 ? preset : gltf_name(json_member(group, "name"));
	json_object *binds = json_member(group, "binds");
	float weights[LIMIT_JOINTS] = {0};
	if (!name)
		return;

	for (int i = 0; i < gltf_count(gltf, binds); i++) {
		json_object *bind = gltf_at(binds, i);
		json_object *mesh = gltf_follow(gltf, unless_negative(json_member(bind, "mesh")), "meshes");
		array_for_each(node, &gltf->nodes)
			if (mesh && node->mesh == mesh)
				bind_morph(gltf, node, bind, 100, weights);
	}
	add_expression(gltf, name, weights);
}

static void read_vrm0(struct gltf *gltf, json_object *vrm)
{
	json_object *bones = json_member(json_member(vrm, "humanoid"), "humanBones");
	json_object *groups = json_member(json_member(vrm, "blendShapeMaster"), "blendShapeGroups");

	for (int i = 0; i < gltf_count(gltf, bones); i++)
		give_role(gltf, gltf_at(bones, i), vrm1_spelling(json_string(gltf_at(bones, i), "bone")));
	for (int i = 0; i < gltf_count(gltf, groups); i++)
		read_vrm0_group(gltf, gltf_at(groups, i));
}

static void read_vrm1_bones(struct gltf *gltf, json_object *vrm)
{
	json_object *bones = json_member(json_member(vrm, "humanoid"), "humanBones");
	if (!json_object_is_type(bones, json_type_object))
		return;
	json_object_object_foreach(bones, role, bone)
		give_role(gltf, bone, role);
}

static void read_vrm1_expressions(struct gltf *gltf, json_object *expressions)
{
	if (!json_object_is_type(expressions, json_type_object))
		return;

	json_object_object_foreach(expressions, name, expression) {
		json_object *binds = json_member(expression, "morphTargetBinds");
		float weights[LIMIT_JOINTS] = {0};
		for (int i = 0; i < gltf_count(gltf, binds); i++) {
			json_object *bind = gltf_at(binds, i);
			const struct gltf_node *node = node_of(gltf, bind);
			if (node)
				bind_morph(gltf, node, bind, 1, weights);
		}
		add_expression(gltf, name, weights);
	}
}

void gltf_read_vrm(struct gltf *gltf)
{
	json_object *vrm1 = gltf_extension(gltf->root, "VRMC_vrm");
	json_object *expressions = json_member(vrm1, "expressions");

	if (!vrm1)
		read_vrm0(gltf, gltf_extension(gltf->root, "VRM"));
	read_vrm1_bones(gltf, vrm1 ?: gltf_extension(gltf->root, "VRMC_vrm_animation"));
	read_vrm1_expressions(gltf, json_member(expressions, "preset"));
	read_vrm1_expressions(gltf, json_member(expressions, "custom"));
}
