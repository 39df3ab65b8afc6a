/* Generates vertex tangents from UVs in the manner of MikkTSpace: each face's tangent is projected
 * into the plane of the vertex's normal, and weighted by the angle of the face's corner. */
#pragma once

#include "scene/mesh.h"

struct tangent_corner {
	vec3s position, normal;
	vec2s uv;
};

/* Gives each corner's share of its vertex's tangent. A share's w is negative where the UVs are
 * mirrored. Returns false, and gives nothing, if the triangle has no area in space or in UV. */
bool tangent_shares(const struct tangent_corner corners[3], vec4s shares[3]);

/* Adds a share to a vertex's sum, which starts as zero. Returns false, and adds nothing, if the two
 * lie on opposite sides of a mirrored seam. */
bool tangent_add_share(vec4s *sum, vec4s share);

/* Returns a unit tangent, with 1 or -1 in w. A sum of zero gives any that fits the normal. */
vec4s tangent_from_sum(vec4s sum, vec3s normal);

/* Gives tangents to a mesh of triangles that is not yet sealed. It splits no vertex. */
void mesh_generate_tangents(struct mesh *mesh);
