/* Provides axis-aligned bounding boxes (AABBs) and frustum culling. */
#pragma once

#include "math/linear.h"

struct bounds {
	vec3s min, max;
};

#define BOUNDS_EMPTY \
	((struct bounds){{{FLT_MAX, FLT_MAX, FLT_MAX}}, {{-FLT_MAX, -FLT_MAX, -FLT_MAX}}})

/* The six planes, padded with two that cull nothing, are stored by component for SIMD tests. */
struct frustum {
	float x[8], y[8], z[8], w[8];
};

static inline bool bounds_empty(struct bounds bounds)
{
	return !(bounds.min.x <= bounds.max.x);
}

static inline struct bounds bounds_merge(struct bounds a, struct bounds b)
{
	return (struct bounds){glms_vec3_minv(a.min, b.min), glms_vec3_maxv(a.max, b.max)};
}

static inline struct bounds bounds_with(struct bounds bounds, vec3s point)
{
	return bounds_merge(bounds, (struct bounds){point, point});
}

/* Returns the box with each side moved outwards by `margin`. */
static inline struct bounds bounds_grown(struct bounds bounds, float margin)
{
	return (struct bounds){glms_vec3_subs(bounds.min, margin), glms_vec3_adds(bounds.max, margin)};
}

static inline vec3s bounds_centre(struct bounds bounds)
{
	return glms_vec3_center(bounds.min, bounds.max);
}

static inline vec3s bounds_half_size(struct bounds bounds)
{
	return glms_vec3_scale(glms_vec3_sub(bounds.max, bounds.min), 0.5f);
}

/* Returns the largest dot product of the plane with any point in the box. */
static inline float bounds_farthest(const struct bounds *bounds, vec4s plane)
{
	float sum = plane.w;
	for (int axis = 0; axis < 3; axis++)
		sum += glm_max(plane.raw[axis] * bounds->min.raw[axis],
		               plane.raw[axis] * bounds->max.raw[axis]);
	return sum;
}

/* `corner` runs from 0 to 7. */
vec3s bounds_corner(struct bounds bounds, int corner);

/* Returns the axis-aligned box that encloses the transformed box. */
struct bounds bounds_transform(struct bounds bounds, const mat4s *matrix);

/* Returns whether the segment origin + t * ray, for t from 0 to 1, touches or grazes the box. */
bool bounds_meet_segment(struct bounds bounds, vec3s origin, vec3s ray);

/* Returns whether the boxes come within `margin` of each other along every axis. */
static inline bool bounds_meet(struct bounds a, struct bounds b, float margin)
{
	for (int axis = 0; axis < 3; axis++)
		if (!(a.min.raw[axis] - b.max.raw[axis] <= margin &&
		      b.min.raw[axis] - a.max.raw[axis] <= margin))
			return false;
	return true;
}

struct frustum frustum_from_matrix(mat4s clip_from_world);

/* Returns false only if the whole box is outside the frustum. */
bool frustum_touches(const struct frustum *frustum, const struct bounds *bounds);

/* Returns how far the box lies outside the plane that it is farthest outside, or 0. */
float frustum_distance(const struct frustum *frustum, const struct bounds *bounds);
