#include "geometry/tangents.h"

/* It is scaled first, because the squares of a tiny vector would underflow. Zero stays zero. */
static vec3s unit(vec3s vector)
{
	const float largest = glms_vec3_max(glms_vec3_abs(vector));
	if (!isnormal(largest))
		return GLMS_VEC3_ZERO;
	return glms_vec3_normalize(glms_vec3_divs(vector, largest));
}

bool tangent_shares(const struct tangent_corner corners[3], vec4s shares[3])
{
	const vec2s first = glms_vec2_sub(corners[1].uv, corners[0].uv);
	const vec2s second = glms_vec2_sub(corners[2].uv, corners[0].uv);
	const double uv_area = (double)first.x * second.y - (double)first.y * second.x;
	if (uv_area == 0)
		return false;

	vec3s edges[3], headings[3];
	for (int i = 0; i < 3; i++) {
		edges[i] = glms_vec3_sub(corners[(i + 1) % 3].position, corners[i].position);
		headings[i] = unit(edges[i]);
	}

	const float sign = uv_area > 0 ? 1 : -1;
	const vec3s facing = glms_vec3_cross(headings[2], headings[0]);
	const vec3s along_u =
		unit(vec3_step(glms_vec3_scale(edges[0], sign * second.y), edges[2], sign * first.y));
	if (glms_vec3_eq(facing, 0))
		return false;

	for (int i = 0; i < 3; i++) {
		const vec3s normal = unit(corners[i].normal);
		const float cosine = -glms_vec3_dot(headings[i], headings[(i + 2) % 3]);
		const float angle = acosf(glm_clamp(cosine, -1, 1));
		const float handedness = glms_vec3_dot(facing, normal) < 0 ? -sign : sign;

		shares[i] =
			glms_vec4_scale(glms_vec4(unit(vec3_reject(along_u, normal)), handedness), angle);
	}
	return true;
}

bool tangent_add_share(vec4s *sum, vec4s share)
{
	if (sum->w * share.w < 0)
		return false;
	*sum = glms_vec4_add(*sum, share);
	return true;
}

vec4s tangent_from_sum(vec4s sum, vec3s normal)
{
	vec3s tangent = unit(glms_vec3(sum));

	if (glms_vec3_eq(tangent, 0))
		tangent = unit(glms_vec3_cross(fabsf(unit(normal).y) < 0.9f ? AXIS_Y : AXIS_X, normal));
	return glms_vec4(tangent, sum.w < 0 ? -1 : 1);
}

void mesh_generate_tangents(struct mesh *mesh)
{
	vec4s *sums = g_new0(vec4s, mesh->vertices.count + 1);

	for (int first = 0; first < mesh->indices.count; first += 3) {
		const uint16_t *triangle = &mesh->indices.items[first];
		struct tangent_corner corners[3];
		vec4s shares[3];

		for (int i = 0; i < 3; i++) {
			const struct vertex *vertex = &mesh->vertices.items[triangle[i]];
			corners[i] = (struct tangent_corner){vertex->position, vertex->normal, vertex->uv};
		}
		if (tangent_shares(corners, shares))
			for (int i = 0; i < 3; i++)
				tangent_add_share(&sums[triangle[i]], shares[i]);
	}
	for (int index = 0; index < mesh->vertices.count; index++) {
		struct vertex *vertex = &mesh->vertices.items[index];
		const vec4s tangent = tangent_from_sum(sums[index], vertex->normal);

		for (int i = 0; i < 4; i++)
			vertex->tangent[i] = (int8_t)lroundf(tangent.raw[i] * INT8_MAX);
	}
	g_free(sums);
}
