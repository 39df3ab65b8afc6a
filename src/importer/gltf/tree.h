/* Converts the node hierarchy of a glTF scene into a model's joints. */
#pragma once

#include "importer/gltf/document.h"

struct tree_node {
	json_object *json;
	json_object *mesh; /* The node's mesh, or NULL. */
	int parent;        /* The parent node's index, or NO_INDEX. */
	int joint;         /* Its joint, or NO_JOINT if the node is outside the scene. */

	/* The range of the model's morphs that belong to its mesh. */
	int first_morph, morph_count;
};

struct tree {
	ARRAY(struct tree_node) nodes; /* The nodes are in the file's order. */
};

/* Adds the nodes' joints and morphs. The caller frees `nodes`. */
void tree_read(struct tree *tree, struct gltf *gltf, struct import_scene *imported);

/* Returns the node at `index` if it is in the scene, or else NULL. */
const struct tree_node *tree_follow(const struct tree *tree, struct gltf *gltf, json_object *index);
