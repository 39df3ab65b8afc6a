/* An FBX node's transform has up to seventeen factors. assimp multiplies them wrongly, so it is
 * asked to make a node of each, and they are folded into their joint here. */
#pragma once

#include <assimp/scene.h>

#include "math/transform.h"

/* Accepts NULL. */
bool is_pivot(const struct aiNode *node);

/* Writes what a clip changes of the node that is `height` above the joint's. Returns whether it
 * changes anything. */
typedef bool link_sampler(void *data, int height, struct transform *local);

/* The node's transform with those of the pivots above it; at rest if `sample` is NULL. */
struct transform pivots_fold(const struct aiNode *node, link_sampler *sample, void *data);

/* What to put on the right of assimp's inverse bind matrices, for a mesh on this node. */
mat4s pivots_mend_bind(const struct aiNode *node);
