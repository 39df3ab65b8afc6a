/* Folds FBX pivot nodes into their joints. An FBX node's transform has up to seventeen factors,
 * which assimp multiplies wrongly, so assimp is asked to make a pivot node of each. */
#include <assimp/version.h>
#include <string.h>

#include "importer/assimp/conversion.h"

#define MARK "_$AssimpFbx$_"

bool is_pivot(const struct aiNode *node)
{
	return node && node->mParent && strstr(node->mName.data, MARK);
}

/* A pivot that does not belong to the node undoes the geometric transform of the node above. */
static bool belongs_to(const struct aiNode *pivot, const struct aiNode *owner)
{
	return g_str_has_prefix(pivot->mName.data, owner->mName.data) &&
	       g_str_has_prefix(pivot->mName.data + owner->mName.length, MARK);
}

/* Writes the transform of the node `height` levels up. Returns whether a curve animates it. */
static bool sample_link(const struct aiNode *link, int height, const struct curve *curves,
                        int count, float seconds, struct transform *local)
{
	bool moves = false;

	*local = transform_from_matrix(convert_matrix(&link->mTransformation));
	for (int i = 0; i < count; i++) {
		if (curves[i].target == height) {
			curve_sample(&curves[i], seconds, local);
			moves = true;
		}
	}
	return moves;
}

/* Keyframes on the node itself already combine all its factors, but with PostRotation inverted. */
struct transform pivots_fold(const struct aiNode *node, const struct curve *curves, int count,
                             float seconds)
{
	struct transform own, local;
	const bool is_whole = sample_link(node, 0, curves, count, seconds, &own);
	mat4s above = GLMS_MAT4_IDENTITY_INIT;
	int height = 1;

	for (const struct aiNode *link = node->mParent; is_pivot(link); link = link->mParent) {
		sample_link(link, height++, curves, count, seconds, &local);
		if (!is_whole || !belongs_to(link, node))
			above = glms_mat4_mul(transform_matrix(&local), above);
		else if (g_str_has_suffix(link->mName.data, MARK "PostRotation"))
			own.rotation = rotation_mul(own.rotation, rotation_mul(local.rotation, local.rotation));
	}
	return height == 1 ? own : transform_from_matrix(glms_mat4_mul(above, transform_matrix(&own)));
}

/* assimp 5.2 leaves out the mesh's geometric transform. 5.4 uses the parent's local transform in
 * place of the mesh's world transform. */
mat4s pivots_bind_correction(const struct aiNode *node)
{
	const unsigned version = 100 * aiGetVersionMajor() + aiGetVersionMinor();
	mat4s world = GLMS_MAT4_IDENTITY_INIT, geometric = world, undo_parent = world;
	bool is_own = true;

	for (const struct aiNode *link = node; link->mParent; link = link->mParent) {
		const mat4s local = convert_matrix(&link->mTransformation);

		if (is_own && link != node && !belongs_to(link, node)) {
			affine_invert(local, &undo_parent);
			is_own = false;
		}
		if (is_own && strstr(link->mName.data, MARK "Geometric"))
			geometric = glms_mat4_mul(local, geometric);
		world = glms_mat4_mul(local, world);
	}
	if (version == 504)
		return glms_mat4_mul(undo_parent, world);
	return version < 504 ? geometric : (mat4s)GLMS_MAT4_IDENTITY_INIT;
}
