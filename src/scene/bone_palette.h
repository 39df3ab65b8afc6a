/* Skins single vertices of a model that is in no scene, for the code that measures it. */
#pragma once

#include "math/matrix_chain.h"
#include "scene/mesh.h"

/* Returns each bone's matrix from the mesh's frame, given every joint's. The caller frees them. */
static inline mat4s *bone_palette_create(const struct mesh *mesh, const mat4s *worlds)
{
	mat4s *palette = g_new(mat4s, mesh->bones.count);

	for (int i = 0; i < mesh->bones.count; i++)
		palette[i] =
			affine_mul(&worlds[mesh->bones.items[i].joint], &mesh->bones.items[i].inverse_bind);
	return palette;
}

static inline vec3s skinned_position(const struct vertex *vertex, const mat4s *palette)
{
	const vec3s strongest = mat4_point(palette[vertex->bones[0]], vertex->position);
	vec3s position = strongest;

	for (int i = 1; i < VERTEX_BONES && vertex->weights[i - 1]; i++) {
		const vec3s moved = mat4_point(palette[vertex->bones[i]], vertex->position);
		position = vec3_step(position, glms_vec3_sub(moved, strongest),
		                     (float)vertex->weights[i - 1] / UINT8_MAX);
	}
	return position;
}
