/* Corrects the vertex normals of an LOD level. When a bevel collapses, its normals move to the
 * corners of the face beside it, which then looks dented. A normal is corrected if it implies more
 * curvature than the level's error allows. */
#pragma once

#include "scene/mesh.h"

/* A triangle's corner in a level has a vertex of the full mesh, but perhaps not its normal. */
struct level_corner {
	uint16_t vertex;
	vec3s normal;
	bool has_own_normal;
};

/* Returns, for each vertex, the most that its neighbours lie off its tangent plane. The caller
 * frees the result. */
float *mesh_tangent_heights(const struct mesh *mesh);

/* Returns corner `index` of a triangle of the mesh's vertices, in a level with that error. */
struct level_corner level_corner_for(const struct mesh *mesh, const float *heights,
                                     const uint16_t *triangle, int index, float error);
