/* The nodes of a glTF file's scene, as a model's joints. */
#pragma once

#include "importer/gltf/document.h"

struct tree_node {
	json_object *json;
	json_object *mesh; /* or NULL */
	int parent;        /* a node, or NO_INDEX */
	int joint;         /* NO_JOINT outside the scene */

	/* The JOINT_WEIGHTs of its mesh's morphs, in a row. */
	int first_weight, weight_count;
};

struct tree {
	ARRAY(struct tree_node) nodes; /* as the file numbers them */
};

/* Adds the joints of the nodes and then those of their morphs. The caller frees `nodes`. */
void tree_read(struct tree *tree, struct gltf *gltf, struct import_scene *imported);

/* The node with that index if it is in the scene, or NULL. */
const struct tree_node *tree_follow(const struct tree *tree, struct gltf *gltf, json_object *index);
