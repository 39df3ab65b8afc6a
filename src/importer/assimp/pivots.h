/* Folds FBX pivot nodes into their joints. An FBX node's transform has up to seventeen factors,
 * which assimp multiplies wrongly, so assimp is asked to make a pivot node of each. */
#pragma once

#include <assimp/scene.h>

#include "math/transform.h"

/* Accepts NULL. */
bool is_pivot(const struct aiNode *node);

/* Writes the animated parts of the transform of the node `height` levels above the joint's own.
 * Returns whether the clip animates that node. */
typedef bool pivot_sampler(void *data, int height, struct transform *local);

/* Combines the node's transform with the pivots above it, in the rest pose if `sample` is NULL. */
struct transform pivots_fold(const struct aiNode *node, pivot_sampler *sample, void *data);

/* Returns the matrix to post-multiply assimp's inverse bind matrices by, for a mesh on `node`. */
mat4s pivots_bind_correction(const struct aiNode *node);
