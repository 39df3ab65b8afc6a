#include "scene/hull.h"

#include "scene/deform.h"

#define PRECISION 0.001f
enum { MOST_STEPS = 200 };

/* A node's share of the drawables: those of `owner`, and of them one joint's part or all. */
struct share {
	const struct drawable *first, *end;
	int joint;
};

static struct share share_of(const struct scene *scene, int node)
{
	int owner = node;
	while (scene->nodes.items[owner].drawable == NO_INDEX &&
	       scene->parents.items[owner] != NO_NODE && scene->nodes.items[owner].figure != NO_INDEX &&
	       scene->nodes.items[scene->parents.items[owner]].figure ==
	           scene->nodes.items[owner].figure)
		owner = scene->parents.items[owner];
	if (scene->nodes.items[owner].drawable == NO_INDEX)
		return (struct share){0};

	struct share share = {.first = &scene->drawables.items[scene->nodes.items[owner].drawable],
	                      .joint = node - owner - 1};
	share.end = share.first;
	while (share.end < scene->drawables.items + scene->drawables.count &&
	       share.end->node == owner && share.end->mesh)
		share.end++;
	return share;
}

static bool has_joint(const struct mesh *mesh, int joint)
{
	array_for_each(bone, &mesh->bones)
		if (bone->joint == joint)
			return true;
	return false;
}

struct bounds hull_bounds(const struct scene *scene, int node)
{
	const struct share share = share_of(scene, node);
	struct bounds all = BOUNDS_EMPTY;

	for (const struct drawable *drawable = share.first; drawable != share.end; drawable++) {
		if (share.joint < 0)
			all = bounds_merge(all, drawable_bounds(scene, drawable));
		else if (has_joint(drawable->mesh, share.joint))
			all = bounds_merge(all, drawable_joint_bounds(scene, drawable, share.joint));
	}
	return bounds_empty(all) ? bounds_with(all, mat4_origin(scene->worlds.items[node])) : all;
}

void hull_fill(struct hull *hull, const struct scene *scene, int node)
{
	const struct share share = share_of(scene, node);

	hull->points.count = 0;
	for (const struct drawable *drawable = share.first; drawable != share.end; drawable++) {
		const struct mesh *mesh = drawable->mesh;
		if (share.joint >= 0 && !has_joint(mesh, share.joint))
			continue;

		g_autofree struct placed_vertex *placed = drawable_vertices(scene, drawable);
		for (int i = 0; i < mesh->vertices.count; i++)
			if (share.joint < 0 ||
			    mesh->bones.items[mesh->vertices.items[i].bones[0]].joint == share.joint)
				array_append(&hull->points, placed[i].position);
	}
	if (hull->points.count == 0)
		array_append(&hull->points, mat4_origin(scene->worlds.items[node]));
}

static vec3s farthest_along(const struct hull *hull, vec3s direction)
{
	const vec3s *best = hull->points.items;
	float reach = -INFINITY;

	array_for_each(point, &hull->points) {
		const float along = glms_vec3_dot(*point, direction);
		if (along > reach) {
			reach = along;
			best = point;
		}
	}
	return *best;
}

/* Gilbert's algorithm: a point in each hull, drawn together until they meet or a plane parts the
 * hulls. If neither has happened by the end, no gap could be shown. */
bool hulls_touch(const struct hull *a, const struct hull *b, float margin, vec3s *where)
{
	vec3s in_a = a->points.items[0], in_b = b->points.items[0];

	for (int step = 0; step < MOST_STEPS; step++) {
		const vec3s gap = glms_vec3_sub(in_b, in_a);
		const float length = glms_vec3_norm(gap);
		if (length <= margin + PRECISION)
			break;

		const vec3s front_a = farthest_along(a, gap),
					front_b = farthest_along(b, glms_vec3_negate(gap));
		const vec3s fronts = glms_vec3_sub(front_b, front_a), change = glms_vec3_sub(gap, fronts);
		if (!(glms_vec3_dot(fronts, gap) <= (margin + PRECISION) * length))
			return false;

		const float t = glm_clamp_zo(glms_vec3_dot(gap, change) / glms_vec3_norm2(change));
		in_a = glms_vec3_lerp(in_a, front_a, t);
		in_b = glms_vec3_lerp(in_b, front_b, t);
	}
	*where = glms_vec3_center(in_a, in_b);
	return true;
}
