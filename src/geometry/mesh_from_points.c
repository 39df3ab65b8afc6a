#include "geometry/mesh_from_points.h"

#include "base/limit.h"
#include "geometry/mesh_builder.h"
#include "geometry/strokes.h"
#include "geometry/tangents.h"
#include "math/bezier.h"

enum { CURVE_STEPS = 32, PATCH_STEPS = 24, TUBE_SIDES = 12 };

/* Long curves get fewer steps, so that they still fit in one mesh. */
static vec3s *tessellate_curve(const vec3s *controls, int *count, int most_points)
{
	const int segments = (*count - 1) / 3, steps = CLAMP(most_points / segments, 1, CURVE_STEPS);
	vec3s *path = g_new(vec3s, segments * steps + 1);

	for (int i = 0; i < segments * steps; i++)
		path[i] = bezier_point(controls + 3 * (i / steps), 1, (float)(i % steps) / (float)steps);
	path[segments * steps] = controls[*count - 1];
	*count = segments * steps + 1;
	return path;
}

/* Adds a point just before and after each corner, so that a tube bends there and not all along. */
static vec3s *brace_corners(const vec3s *corners, int *count, float gap)
{
	vec3s *path = g_new(vec3s, 3 * *count), *point = path;

	for (int i = 0; i < *count; i++) {
		if (i > 0)
			*point++ =
				glms_vec3_lerp(corners[i], corners[i - 1],
			                   fminf(gap / glms_vec3_distance(corners[i], corners[i - 1]), 0.25f));
		*point++ = corners[i];
		if (i < *count - 1)
			*point++ =
				glms_vec3_lerp(corners[i], corners[i + 1],
			                   fminf(gap / glms_vec3_distance(corners[i], corners[i + 1]), 0.25f));
	}
	*count = (int)(point - path);
	return path;
}

static void add_tube(struct mesh *mesh, const vec3s *path, int count, float radius)
{
	struct mesh_builder builder = builder_for(mesh);
	builder.sides = TUBE_SIDES;

	build_tube(builder, path, count, radius);
	build_ellipsoid(builder, path[0], glms_vec3_broadcast(radius));
	build_ellipsoid(builder, path[count - 1], glms_vec3_broadcast(radius));
}

static void add_path(struct mesh *mesh, const struct geometry *geometry, const vec3s *points,
                     int count)
{
	g_autofree vec3s *path = NULL;

	if (geometry->shape == SHAPE_CURVE)
		path = tessellate_curve(points, &count, LIMIT_POINTS);
	else if (!mesh->strokes && 3 * count <= LIMIT_POINTS)
		path = brace_corners(points, &count, geometry->radius / 16);

	if (mesh->strokes)
		strokes_add_path(mesh, path ? path : points, count);
	else
		add_tube(mesh, path ? path : points, count, geometry->radius);
}

/* The tangents are taken a little inside the patch, where a collapsed edge still has two. */
static void add_patch(struct mesh *mesh, const vec3s *controls, int steps)
{
	const float h = 0.002f;
	const int first = mesh->vertices.count;

	for (int i = 0; i < (steps + 1) * (steps + 1); i++) {
		const int column = i % (steps + 1), row = i / (steps + 1);
		const vec2s uv = {{(float)column / (float)steps, (float)row / (float)steps}};
		const float u = glm_clamp(uv.x, h, 1 - h), v = glm_clamp(uv.y, h, 1 - h);
		const vec3s across = vec3_towards(bezier_patch_point(controls, u - h, v),
		                                  bezier_patch_point(controls, u + h, v));
		const vec3s along = vec3_towards(bezier_patch_point(controls, u, v - h),
		                                 bezier_patch_point(controls, u, v + h));

		array_append(&mesh->vertices, vertex_plain(bezier_patch_point(controls, uv.x, uv.y),
		                                           glms_vec3_crossn(across, along), uv));
		if (column > 0 && row > 0)
			mesh_add_quad(mesh, first + i - steps - 2, first + i - steps - 1, first + i,
			              first + i - 1);
	}
}

static void add_points(struct mesh *mesh, enum shape shape, const vec3s *points, int count)
{
	const int patch_steps = MIN(PATCH_STEPS, (int)sqrt(MESH_MAX_VERTICES * 16.0 / count) - 1);

	for (int i = 0; i < count; i++) {
		if (shape == SHAPE_POINTS)
			strokes_add_point(mesh, points[i]);
		else if (shape == SHAPE_LINES && i % 2 == 0)
			strokes_add_path(mesh, points + i, 2);
		else if (shape == SHAPE_TRIANGLES && i % 3 == 0)
			build_polygon(builder_for(mesh), points + i, 3);
		else if (shape == SHAPE_PATCH && i % 16 == 0)
			add_patch(mesh, points + i, patch_steps);
	}
}

struct mesh *curve_mesh_create(const struct geometry *geometry)
{
	const enum shape shape = geometry->shape;
	const bool is_path = shape == SHAPE_POLYLINE || shape == SHAPE_CURVE;
	const bool is_surface =
		shape == SHAPE_PATCH || shape == SHAPE_TRIANGLES || (is_path && geometry->radius > 0);
	int count = 0;
	const vec3s *points = geometry_points(geometry, &count);
	if (count < (is_path ? 2 : 1))
		return NULL;

	struct mesh *mesh = is_surface ? mesh_create() : strokes_create();
	if (is_path)
		add_path(mesh, geometry, points, count);
	else
		add_points(mesh, shape, points, count);
	if (is_surface)
		mesh_generate_tangents(mesh);
	mesh_seal(mesh);
	return mesh;
}
