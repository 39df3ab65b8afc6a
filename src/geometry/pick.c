#include "geometry/pick.h"

#include "scene/camera.h"
#include "scene/skinning.h"

struct picker {
	const struct scene *scene;
	vec3s origin, ray; /* The ray runs from the near plane to the far one. */
	struct hit hit;
	float along; /* The hit's position along the ray, from 0 to 1. */
};

struct triangle_hit {
	float along;
	vec3s weights; /* The barycentric coordinates. */
	bool counter_clockwise;
};

/* The Möller-Trumbore test. The slack keeps a ray from slipping between adjacent triangles. */
static bool intersect_triangle(const struct picker *picker, const vec3s *corners,
                               struct triangle_hit *crossing)
{
	const float slack = 1e-5f;
	const vec3s first = glms_vec3_sub(corners[1], corners[0]),
				second = glms_vec3_sub(corners[2], corners[0]);
	const vec3s from_corner = glms_vec3_sub(picker->origin, corners[0]);
	const vec3s p = glms_vec3_cross(picker->ray, second), q = glms_vec3_cross(from_corner, first);
	const float determinant = glms_vec3_dot(first, p);
	const float u = glms_vec3_dot(from_corner, p) / determinant,
				v = glms_vec3_dot(picker->ray, q) / determinant;

	*crossing = (struct triangle_hit){glms_vec3_dot(second, q) / determinant, VEC3(1 - u - v, u, v),
	                                  determinant > 0};
	return u >= -slack && v >= -slack && u + v <= 1 + slack && crossing->along >= 0 &&
	       crossing->along <= 1;
}

static bool is_clipped(const struct scene *scene, const struct material *material, vec3s point)
{
	for (int i = 0; material->clip && i < scene->render.planes.count; i++)
		if (glms_vec4_dot(scene->render.planes.items[i], glms_vec4(point, 1)) < 0)
			return true;
	return false;
}

static bool is_cut_out(const struct drawable *drawable, const uint16_t *indices, vec3s weights)
{
	const struct material *material = &drawable->material;
	vec2s uv = GLMS_VEC2_ZERO;
	float alpha = 0;

	for (int i = 0; i < 3; i++) {
		const struct vertex *vertex = &drawable->mesh->vertices.items[indices[i]];
		uv = glms_vec2_add(uv, glms_vec2_scale(vertex->uv, weights.raw[i]));
		alpha += (float)vertex->color[3] / UINT16_MAX * weights.raw[i];
	}
	alpha = (drawable->mesh->has_vertex_alpha ? alpha : 1) * material_alpha_at(material, uv);
	return alpha < material->cutout || (alpha == 0 && material_blend(material) != BLEND_OFF);
}

static int node_at(const struct drawable *drawable, const uint16_t *indices, vec3s weights)
{
	const struct mesh *mesh = drawable->mesh;
	int nearest = 0;

	for (int i = 1; i < 3; i++)
		nearest = weights.raw[i] > weights.raw[nearest] ? i : nearest;
	if (mesh->bones.count == 0)
		return drawable->node;
	return drawable->node + 1 +
	       mesh->bones.items[mesh->vertices.items[indices[nearest]].bones[0]].joint;
}

static int material_at(const struct mesh *mesh, int triangle)
{
	array_for_each(submesh, &mesh->submeshes)
		if (3 * triangle < submesh->end)
			return submesh->material;
	return NO_MATERIAL;
}

static void pick_drawable(struct picker *picker, const struct drawable *drawable,
                          int first_triangle)
{
	const struct scene *scene = picker->scene;
	const struct raster raster = material_raster(&drawable->material, &scene->render);
	const bool reversed = (raster.front_face == WINDING_CW) != drawable_mirrored(scene, drawable);
	g_autofree struct skinned_vertex *placed = drawable_vertices(scene, drawable);

	/* Without the depth test, a drawable covers all that was drawn before it, however near. */
	float nearest = raster.depth_test == TOGGLE_ON ? picker->along : INFINITY;

	for (int i = 0; i < drawable->mesh->indices.count; i += 3) {
		const uint16_t *indices = &drawable->mesh->indices.items[i];
		const vec3s corners[] = {placed[indices[0]].position, placed[indices[1]].position,
		                         placed[indices[2]].position};
		struct triangle_hit crossing;
		if (!intersect_triangle(picker, corners, &crossing) || crossing.along > nearest ||
		    raster.cull == (crossing.counter_clockwise != reversed ? CULL_FRONT : CULL_BACK))
			continue;

		const vec3s position = vec3_step(picker->origin, picker->ray, crossing.along);
		if (is_clipped(scene, &drawable->material, position) ||
		    is_cut_out(drawable, indices, crossing.weights))
			continue;
		picker->along = nearest = crossing.along;
		picker->hit =
			(struct hit){node_at(drawable, indices, crossing.weights), first_triangle + i / 3,
		                 position, material_at(drawable->mesh, i / 3)};
	}
}

static bool may_be_hit(const struct picker *picker, const struct drawable *drawable)
{
	const struct material *material = &drawable->material;
	return !drawable->mesh->strokes && material->opacity > 0 && material->color_write &&
	       !material->shadow_only && scene_node_visible(picker->scene, drawable->node) &&
	       bounds_meet_segment(drawable_bounds(picker->scene, drawable), picker->origin,
	                           picker->ray);
}

struct hit view_pick(const struct view *view, vec2s pixel)
{
	const struct scene *scene = view->scene;
	const struct rectangle visible = camera_visible_part(view);
	struct picker picker = {scene, .hit.node = NO_NODE, .along = INFINITY};
	int first_triangle = 0, node = NO_NODE;

	if (pixel.x < visible.x || pixel.y < visible.y || pixel.x >= visible.x + visible.width ||
	    pixel.y >= visible.y + visible.height)
		return picker.hit;
	camera_ray(view, pixel, &picker.origin, &picker.ray);
	picker.ray = glms_vec3_sub(picker.ray, picker.origin);

	array_for_each(drawable, &scene->drawables) {
		if (!drawable->mesh)
			continue;
		first_triangle = drawable->node == node ? first_triangle : 0;
		node = drawable->node;
		if (may_be_hit(&picker, drawable))
			pick_drawable(&picker, drawable, first_triangle);
		first_triangle += drawable->mesh->indices.count / 3;
	}
	return picker.hit;
}
