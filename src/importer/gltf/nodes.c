/* Converts the node hierarchy of a glTF scene into a model's joints. */
#include <string.h>

#include "importer/gltf/document.h"

static void link_children(struct gltf *gltf, int parent)
{
	json_object *children = json_member(gltf->nodes.items[parent].json, "children");

	for (int i = 0; i < gltf_count(gltf, children); i++) {
		const int child = gltf_index(gltf, gltf_at(children, i), "nodes");
		if (child == NO_INDEX)
			gltf_fail(gltf, children, "needs indices of nodes");
		else if (gltf->nodes.items[child].parent != NO_INDEX)
			gltf_fail(gltf, children, "nodes[%d] is already a child of nodes[%d]", child,
			          gltf->nodes.items[child].parent);
		else
			gltf->nodes.items[child].parent = parent;
	}
}

static int root_above(struct gltf *gltf, int node)
{
	for (int steps = 0; steps <= gltf->nodes.count; steps++) {
		if (gltf->nodes.items[node].parent == NO_INDEX)
			return node;
		node = gltf->nodes.items[node].parent;
	}
	gltf_fail(gltf, gltf->nodes.items[node].json, "it is its own ancestor");
	return node;
}

static struct transform read_transform(struct gltf *gltf, json_object *node)
{
	if (json_member(node, "matrix")) {
		float numbers[16] = {0};
		mat4s matrix;
		gltf_numbers(gltf, json_member(node, "matrix"), numbers, COUNT_OF(numbers));
		memcpy(&matrix, numbers, sizeof(matrix));
		return transform_from_matrix(matrix);
	}

	struct transform local = TRANSFORM_IDENTITY;
	gltf_numbers(gltf, json_member(node, "translation"), local.position.raw, 3);
	gltf_numbers(gltf, json_member(node, "rotation"), local.rotation.raw, 4);
	gltf_numbers(gltf, json_member(node, "scale"), local.scale.raw, 3);
	return local;
}

static void add_branch(struct gltf *gltf, struct model *model, int index)
{
	struct gltf_node *node = &gltf->nodes.items[index];
	if (node->joint != NO_JOINT)
		return;

	const char *name = gltf_name(json_member(node->json, "name"));
	g_autofree char *number = g_strdup_printf("node_%d", index);
	const int parent = node->parent == NO_INDEX ? NO_PARENT : gltf->nodes.items[node->parent].joint;
	node->joint = model_add_joint(model, name ?: number, parent, GLMS_VEC3_ZERO);
	node->mesh = gltf_follow(gltf, json_member(node->json, "mesh"), "meshes");
	model->rest.items[node->joint] = read_transform(gltf, node->json);

	json_object *children = json_member(node->json, "children");
	for (int i = 0; i < gltf_count(gltf, children); i++)
		add_branch(gltf, model, json_object_get_int(gltf_at(children, i)));
}

/* A file with no scene is a library, and all its nodes are shown. */
static void add_scene(struct gltf *gltf, struct model *model)
{
	json_object *chosen = json_member(gltf->root, "scene");
	json_object *scene = chosen ? gltf_follow(gltf, chosen, "scenes")
	                            : gltf_at(json_member(gltf->root, "scenes"), 0);
	json_object *roots = json_member(scene, "nodes");
	const int count = scene ? gltf_count(gltf, roots) : gltf->nodes.count;

	for (int i = 0; i < count; i++) {
		const int node = scene ? gltf_index(gltf, gltf_at(roots, i), "nodes") : i;
		if (node != NO_INDEX)
			add_branch(gltf, model, root_above(gltf, node));
	}
	if (!model->joints.count)
		gltf_fail(gltf, scene, "there are no nodes to show");
}

/* Morph names are not part of glTF. Most exporters put them on the mesh; UniVRM used primitives. */
static json_object *morph_names(json_object *mesh, json_object *primitive)
{
	return json_member(json_member(mesh, "extras"), "targetNames")
	           ?: json_member(json_member(primitive, "extras"), "targetNames");
}

static void add_morphs(struct gltf_node *node, struct gltf *gltf)
{
	json_object *primitives = json_member(node->mesh, "primitives");
	json_object *names = morph_names(node->mesh, gltf_at(primitives, 0));
	json_object *weights = json_member(node->json, "weights") ?: json_member(node->mesh, "weights");

	node->first_morph = gltf->imported->model->morphs.count;
	for (int i = 0; i < gltf_count(gltf, primitives) && !gltf->failed; i++) {
		const int count = gltf_count(gltf, json_member(gltf_at(primitives, i), "targets"));
		node->morph_count = MAX(node->morph_count, count);
	}
	for (int i = 0; i < node->morph_count && gltf_may_add_joints(gltf, 1); i++) {
		const char *name = gltf_name(gltf_at(names, i));
		g_autofree char *number = g_strdup_printf("%d", i);
		import_scene_add_morph(gltf->imported, node->joint, name ?: number,
		                       gltf_number(gltf, gltf_at(weights, i), 0));
	}
}

void gltf_read_nodes(struct gltf *gltf)
{
	json_object *nodes = json_member(gltf->root, "nodes");
	const int count = gltf_count(gltf, nodes);
	if (!gltf_may_add_joints(gltf, count))
		return;

	for (int i = 0; i < count; i++)
		array_append(
			&gltf->nodes,
			(struct gltf_node){.json = gltf_at(nodes, i), .parent = NO_INDEX, .joint = NO_JOINT});
	for (int i = 0; i < count; i++)
		link_children(gltf, i);
	for (int i = 0; i < count; i++)
		root_above(gltf, i);
	if (gltf->failed)
		return;

	add_scene(gltf, gltf->imported->model);
	array_for_each(node, &gltf->nodes)
		add_morphs(node, gltf);
}

const struct gltf_node *gltf_follow_node(struct gltf *gltf, json_object *index)
{
	const int node = gltf_index(gltf, index, "nodes");
	const bool is_shown = node != NO_INDEX && gltf->nodes.items[node].joint != NO_JOINT;
	return is_shown ? &gltf->nodes.items[node] : NULL;
}
