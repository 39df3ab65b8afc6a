/* Converts the node hierarchy of a glTF scene into a model's joints. */
#pragma once

#include "importer/gltf/document.h"

struct tree_node {
	json_object *json;
	json_object *mesh; /* The node's mesh, or NULL. */
	int parent;        /* The parent node's index, or NO_INDEX. */
	int joint;         /* Its joint, or NO_JOINT if the node is outside the scene. */

	/* The range of JOINT_WEIGHT joints that hold its mesh's morph weights. */
	int first_weight, weight_count;
};

struct tree {
	ARRAY(struct tree_node) nodes; /* The nodes are in the file's order. */
};

/* Adds the joints of the nodes and then those of their morphs. The caller frees `nodes`. */
void tree_read(struct tree *tree, struct gltf *gltf, struct import_scene *imported);

/* Returns the node at `index` if it is in the scene, or else NULL. */
const struct tree_node *tree_follow(const struct tree *tree, struct gltf *gltf, json_object *index);
