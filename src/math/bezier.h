/* Evaluates cubic Bézier curves and bicubic Bézier patches. */
#pragma once

#include "math/linear.h"

/* `stride` is the distance from one of the four control points to the next. */
static inline vec3s bezier_point(const vec3s *controls, int stride, float t)
{
	const float s = 1 - t, weights[] = {s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t};
	vec3s point = GLMS_VEC3_ZERO;

	for (int i = 0; i < 4; i++)
		point = vec3_step(point, controls[i * stride], weights[i]);
	return point;
}

/* `controls` holds 16 control points, in four rows that each run along u. */
static inline vec3s bezier_patch_point(const vec3s *controls, float u, float v)
{
	vec3s row[4];
	for (int i = 0; i < 4; i++)
		row[i] = bezier_point(controls + i, 4, v);
	return bezier_point(row, 1, u);
}
