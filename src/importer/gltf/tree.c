#include "importer/gltf/tree.h"

#include <string.h>

static void link_children(struct tree *tree, struct gltf *gltf, int parent)
{
	json_object *children = json_member(tree->nodes.items[parent].json, "children");

	for (int i = 0; i < gltf_count(gltf, children); i++) {
		const int child = gltf_index(gltf, gltf_at(children, i), "nodes");
		if (child == NO_INDEX)
			gltf_fail(gltf, children, "needs indices of nodes");
		else if (tree->nodes.items[child].parent != NO_INDEX)
			gltf_fail(gltf, children, "nodes[%d] is already a child of nodes[%d]", child,
			          tree->nodes.items[child].parent);
		else
			tree->nodes.items[child].parent = parent;
	}
}

static int root_above(const struct tree *tree, struct gltf *gltf, int node)
{
	for (int steps = 0; steps <= tree->nodes.count; steps++) {
		if (tree->nodes.items[node].parent == NO_INDEX)
			return node;
		node = tree->nodes.items[node].parent;
	}
	gltf_fail(gltf, tree->nodes.items[node].json, "it is its own ancestor");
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

static void add_branch(struct tree *tree, struct gltf *gltf, struct model *model, int index)
{
	struct tree_node *node = &tree->nodes.items[index];
	if (node->joint != NO_JOINT)
		return;

	const char *name = gltf_name(json_member(node->json, "name"));
	g_autofree char *number = g_strdup_printf("node_%d", index);
	const int parent = node->parent == NO_INDEX ? NO_PARENT : tree->nodes.items[node->parent].joint;
	node->joint = model_add_joint(model, name ? name : number, parent, GLMS_VEC3_ZERO);
	node->mesh = gltf_follow(gltf, json_member(node->json, "mesh"), "meshes");
	model->rest.items[node->joint] = read_transform(gltf, node->json);

	json_object *children = json_member(node->json, "children");
	for (int i = 0; i < gltf_count(gltf, children); i++)
		add_branch(tree, gltf, model, json_object_get_int(gltf_at(children, i)));
}

/* A file with no scene is a library, and all its nodes are shown. */
static void add_scene(struct tree *tree, struct gltf *gltf, struct model *model)
{
	json_object *chosen = json_member(gltf->root, "scene");
	json_object *scene = chosen ? gltf_follow(gltf, chosen, "scenes")
	                            : gltf_at(json_member(gltf->root, "scenes"), 0);
	json_object *roots = json_member(scene, "nodes");
	const int count = scene ? gltf_count(gltf, roots) : tree->nodes.count;

	for (int i = 0; i < count; i++) {
		const int node = scene ? gltf_index(gltf, gltf_at(roots, i), "nodes") : i;
		if (node != NO_INDEX)
			add_branch(tree, gltf, model, root_above(tree, gltf, node));
	}
	if (!model->joints.count)
		gltf_fail(gltf, scene, "there are no nodes to show");
}

/* Morph names are not part of glTF. Most exporters put them on the mesh; UniVRM used primitives. */
static json_object *morph_names(json_object *mesh, json_object *primitive)
{
	json_object *names = json_member(json_member(mesh, "extras"), "targetNames");
	return names ? names : json_member(json_member(primitive, "extras"), "targetNames");
}

static void add_morphs(struct tree_node *node, struct gltf *gltf, struct import_scene *imported)
{
	json_object *primitives = json_member(node->mesh, "primitives");
	json_object *names = morph_names(node->mesh, gltf_at(primitives, 0));
	json_object *own = json_member(node->json, "weights");
	json_object *weights = own ? own : json_member(node->mesh, "weights");

	node->first_morph = imported->model->morphs.count;
	for (int i = 0; i < gltf_count(gltf, primitives); i++) {
		const int count = gltf_count(gltf, json_member(gltf_at(primitives, i), "targets"));
		node->morph_count = MAX(node->morph_count, count);
	}
	for (int i = 0; i < node->morph_count; i++) {
		const char *name = gltf_name(gltf_at(names, i));
		g_autofree char *number = g_strdup_printf("%d", i);
		import_scene_add_morph(imported, node->joint, name ? name : number,
		                       gltf_number(gltf, gltf_at(weights, i), 0));
	}
}

void tree_read(struct tree *tree, struct gltf *gltf, struct import_scene *imported)
{
	struct model *model = imported->model;
	json_object *nodes = json_member(gltf->root, "nodes");
	const int count = gltf_count(gltf, nodes);
	if (!gltf_may_have_joints(gltf, count))
		return;

	for (int i = 0; i < count; i++)
		array_append(
			&tree->nodes,
			(struct tree_node){.json = gltf_at(nodes, i), .parent = NO_INDEX, .joint = NO_JOINT});
	for (int i = 0; i < count; i++)
		link_children(tree, gltf, i);
	for (int i = 0; i < count; i++)
		root_above(tree, gltf, i);
	if (gltf->failed)
		return;

	add_scene(tree, gltf, model);
	array_for_each(node, &tree->nodes) {
		if (gltf_may_have_joints(gltf, model->joints.count + model->morphs.count))
			add_morphs(node, gltf, imported);
	}
	gltf_may_have_joints(gltf, model->joints.count + model->morphs.count);
}

const struct tree_node *tree_follow(const struct tree *tree, struct gltf *gltf, json_object *index)
{
	const int node = gltf_index(gltf, index, "nodes");
	const bool is_shown = node != NO_INDEX && tree->nodes.items[node].joint != NO_JOINT;
	return is_shown ? &tree->nodes.items[node] : NULL;
}
