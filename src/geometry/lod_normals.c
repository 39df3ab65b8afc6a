#include "geometry/lod_normals.h"

/* A smooth surface's tangent plane passes a chord's far end at four times the chord's sag. */
#define HEIGHT_PER_ERROR 4.0f

float *mesh_tangent_heights(const struct mesh *mesh)
{
	float *heights = g_new0(float, mesh->vertices.count);

	for (int i = 0; i < mesh->indices.count; i++) {
		const struct vertex *vertex = &mesh->vertices.items[mesh->indices.items[i]];
		const vec3s normal = glms_vec3_normalize(vertex->normal);
		float *height = &heights[mesh->indices.items[i]];

		for (int other = i - i % 3; other < i - i % 3 + 3; other++) {
			const vec3s edge = glms_vec3_sub(
				mesh->vertices.items[mesh->indices.items[other]].position, vertex->position);
			*height = fmaxf(*height, fabsf(glms_vec3_dot(normal, edge)));
		}
	}
	return heights;
}

/* Removes the part of a normal that tilts it along `reach` by more than `height`. */
static vec3s remove_tilt(vec3s normal, vec3s reach, float height)
{
	const float tilt = glms_vec3_dot(normal, reach);
	return fabsf(tilt) > height ? vec3_step(normal, reach, -tilt / glms_vec3_norm2(reach)) : normal;
}

/* Each direction is tested separately, so a cylinder with a bevelled end stays smooth all round. */
struct level_corner level_corner_for(const struct mesh *mesh, const float *heights,
                                     const uint16_t *triangle, int index, float error)
{
	const struct vertex *vertices = mesh->vertices.items;
	const struct vertex *vertex = &vertices[triangle[index]];
	const vec3s a = glms_vec3_sub(vertices[triangle[(index + 1) % 3]].position, vertex->position),
				b = glms_vec3_sub(vertices[triangle[(index + 2) % 3]].position, vertex->position);
	const bool a_is_longer = glms_vec3_norm2(a) > glms_vec3_norm2(b);
	const vec3s along = a_is_longer ? a : b;
	const vec3s across = remove_tilt(a_is_longer ? b : a, along, 0);
	const float height = 1.01f * heights[triangle[index]] + HEIGHT_PER_ERROR * error;

	const vec3s own = glms_vec3_normalize(vertex->normal);
	const vec3s normal = remove_tilt(remove_tilt(own, along, height), across, height);
	if (glms_vec3_eqv(normal, own))
		return (struct level_corner){triangle[index], own};

	/* Little is left of a normal that lay almost in the triangle's plane. */
	return (struct level_corner){
		triangle[index],
		glms_vec3_normalize(glms_vec3_norm(normal) > 0.5f ? normal : glms_vec3_cross(a, b)), true};
}
