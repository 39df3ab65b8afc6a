#include "math/bounds.h"

vec3s bounds_corner(struct bounds bounds, int corner)
{
	return VEC3(corner & 1 ? bounds.max.x : bounds.min.x, corner & 2 ? bounds.max.y : bounds.min.y,
	            corner & 4 ? bounds.max.z : bounds.min.z);
}

struct bounds bounds_transform(struct bounds bounds, const mat4s *matrix)
{
	if (bounds_empty(bounds))
		return bounds;

	const vec3s centre = mat4_point(*matrix, bounds_centre(bounds));
	const vec3s half = bounds_half_size(bounds);
	vec3s extent = GLMS_VEC3_ZERO;
	for (int axis = 0; axis < 3; axis++)
		for (int row = 0; row < 3; row++)
			extent.raw[row] += fabsf(matrix->raw[axis][row]) * half.raw[axis];
	return (struct bounds){glms_vec3_sub(centre, extent), glms_vec3_add(centre, extent)};
}

bool bounds_meet_segment(struct bounds bounds, vec3s origin, vec3s ray)
{
	const float slack = 1e-4f * glms_vec3_norm(bounds_half_size(bounds));
	float enters = 0, leaves = 1;

	for (int axis = 0; axis < 3; axis++) {
		const float a = (bounds.min.raw[axis] - slack - origin.raw[axis]) / ray.raw[axis];
		const float b = (bounds.max.raw[axis] + slack - origin.raw[axis]) / ray.raw[axis];
		enters = fmaxf(enters, fminf(a, b));
		leaves = fminf(leaves, fmaxf(a, b));
	}
	return enters <= leaves;
}

struct frustum frustum_from_matrix(mat4s clip_from_world)
{
	const mat4s rows = glms_mat4_transpose(clip_from_world);
	struct frustum frustum = {0};

	for (int i = 0; i < 6; i++) {
		const vec4s plane =
			glms_vec4_add(rows.col[3], glms_vec4_scale(rows.col[i / 2], i % 2 ? -1 : 1));
		frustum.x[i] = plane.x;
		frustum.y[i] = plane.y;
		frustum.z[i] = plane.z;
		frustum.w[i] = plane.w;
	}
	return frustum;
}

bool frustum_touches(const struct frustum *frustum, const struct bounds *bounds)
{
	const vec3s min = bounds->min, max = bounds->max;
	int outside = 0;

	for (int i = 0; i < 8; i++)
		outside |= glm_max(frustum->x[i] * min.x, frustum->x[i] * max.x) +
		               glm_max(frustum->y[i] * min.y, frustum->y[i] * max.y) +
		               glm_max(frustum->z[i] * min.z, frustum->z[i] * max.z) + frustum->w[i] <
		           0;
	return !outside;
}

float frustum_distance(const struct frustum *frustum, const struct bounds *bounds)
{
	float distance = 0;

	for (int i = 0; i < 6; i++) {
		const vec4s plane = {{frustum->x[i], frustum->y[i], frustum->z[i], frustum->w[i]}};
		distance =
			fmaxf(distance, -bounds_farthest(bounds, plane) / glms_vec3_norm(glms_vec3(plane)));
	}
	return distance;
}
