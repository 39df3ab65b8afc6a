#include "geometry/convex_hull.h"

#include "math/gjk_simplex.h"
#include "scene/skinning.h"

#define PRECISION 0.001f
enum { MOST_STEPS = 64 };

/* A sweep is bisected until its intervals are this fraction of it: 1.6 mm at 12 m/s. */
#define SHORTEST_SWEEP (1.0f / 64)

/* The drawables that make up a node's hull. Unless `joint` is negative, only its part counts. */
struct hull_source {
	const struct drawable *first, *end;
	int joint;
};

static struct hull_source source_of(const struct scene *scene, int node)
{
	const struct node *nodes = scene->nodes.items;
	const int *parents = scene->parents.items;
	int owner = node;

	while (nodes[owner].drawable == NO_INDEX && parents[owner] != NO_NODE &&
	       nodes[owner].figure != NO_INDEX && nodes[parents[owner]].figure == nodes[owner].figure)
		owner = parents[owner];
	if (nodes[owner].drawable == NO_INDEX)
		return (struct hull_source){0};

	const struct drawable *first = &scene->drawables.items[nodes[owner].drawable];
	struct hull_source source = {first, first, node - owner - 1};
	while (source.end < scene->drawables.items + scene->drawables.count &&
	       source.end->node == owner && source.end->mesh)
		source.end++;
	return source;
}

static bool is_in_source(struct hull_source source, const struct mesh *mesh)
{
	array_for_each(bone, &mesh->bones)
		if (bone->joint == source.joint)
			return true;
	return source.joint < 0;
}

void hull_finish(struct hull *hull)
{
	array_release_each(&hull->coresets, resource_unref);
}

void hull_update(struct hull *hull, const struct scene *scene, GHashTable *coreset_cache)
{
	const struct hull_source source = source_of(scene, hull->node);
	const int count = source.first ? (int)(source.end - source.first) : 0;

	while (hull->coresets.count < count)
		array_append(&hull->coresets, NULL);
	for (int i = 0; i < hull->coresets.count; i++) {
		struct coreset *old = hull->coresets.items[i];
		hull->coresets.items[i] = i < count && is_in_source(source, source.first[i].mesh)
		                              ? coreset_of(coreset_cache, source.first[i].mesh)
		                              : NULL;
		resource_unref(old);
	}
}

struct bounds hull_bounds(const struct hull *hull, const struct scene *scene)
{
	const struct hull_source source = source_of(scene, hull->node);
	struct bounds all = BOUNDS_EMPTY;

	for (const struct drawable *drawable = source.first; drawable != source.end; drawable++) {
		if (source.joint < 0)
			all = bounds_merge(all, drawable_bounds(scene, drawable));
		else if (is_in_source(source, drawable->mesh))
			all = bounds_merge(all, drawable_joint_bounds(scene, drawable, source.joint));
	}
	return bounds_empty(all) ? bounds_with(all, mat4_origin(scene->worlds.items[hull->node])) : all;
}

/* One part of a coreset, in the world. */
struct placed_part {
	struct drawable drawable; /* It borrows the part as its mesh. */
	struct bounds bounds;
	struct skinned_vertex *vertices; /* NULL until a search reaches into the bounds. */
};

struct placed_hull {
	const struct scene *scene;
	vec3s origin;
	ARRAY(struct placed_part) parts;
	const mat4s *rewind; /* A swept hull's `rewind` matrix, or NULL. */
};

static struct placed_hull place(const struct hull *hull, const struct scene *scene,
                                const mat4s *rewind)
{
	const struct hull_source source = source_of(scene, hull->node);
	struct placed_hull placed = {scene, mat4_origin(scene->worlds.items[hull->node]),
	                             .rewind = rewind};

	for (const struct drawable *drawable = source.first; drawable != source.end; drawable++) {
		const struct coreset *coreset = hull->coresets.items[drawable - source.first];
		if (!coreset)
			continue;
		array_for_each(mesh, &coreset->parts) {
			const int strongest = (*mesh)->vertices.items[0].bones[0];
			if (source.joint >= 0 && (*mesh)->bones.items[strongest].joint != source.joint)
				continue;
			struct placed_part part = {{drawable->node, .mesh = *mesh, .size = drawable->size}};
			part.bounds = drawable_bounds(scene, &part.drawable);
			array_append(&placed.parts, part);
		}
	}
	return placed;
}

static void placed_hull_finish(struct placed_hull *hull)
{
	array_for_each(part, &hull->parts)
		g_free(part->vertices);
	g_free(hull->parts.items);
}

struct support {
	vec3s direction, point;
	float reach;
};

static float reach_of_bounds(const struct placed_part *part, vec3s direction)
{
	return bounds_farthest(&part->bounds, glms_vec4(direction, 0));
}

static void search_part(const struct scene *scene, struct placed_part *part, struct support *best)
{
	const vec3s direction = best->direction;
	const struct skinned_vertex *farthest = NULL;
	float reach = best->reach;

	if (!part->vertices)
		part->vertices = drawable_vertices(scene, &part->drawable);
	for (int i = 0; i < part->drawable.mesh->vertices.count; i++) {
		const float along = glms_vec3_dot(part->vertices[i].position, direction);
		if (along > reach) {
			reach = along;
			farthest = &part->vertices[i];
		}
	}
	if (farthest)
		*best = (struct support){direction, farthest->position, reach};
}

/* GJK's support function. It starts with the part whose bounds reach farthest, which rules out most
 * of the others. */
static vec3s farthest_along(struct placed_hull *hull, vec3s direction)
{
	struct support best = {direction, hull->origin, -INFINITY};
	struct placed_part *likeliest = hull->parts.items;

	array_for_each(part, &hull->parts)
		if (reach_of_bounds(part, direction) > reach_of_bounds(likeliest, direction))
			likeliest = part;
	if (likeliest)
		search_part(hull->scene, likeliest, &best);
	array_for_each(part, &hull->parts)
		if (part != likeliest && reach_of_bounds(part, direction) > best.reach)
			search_part(hull->scene, part, &best);
	return best.point;
}

/* `ago` runs from 0, which is now, to 1, which is the start of the sweep. */
static vec3s farthest_at(struct placed_hull *hull, vec3s direction, float ago)
{
	if (!hull->rewind || ago == 0)
		return farthest_along(hull, direction);

	const vec3s rewound = glms_mat4_mulv3(glms_mat4_transpose(*hull->rewind), direction, 0);
	const vec3s point = farthest_along(hull, glms_vec3_lerp(direction, rewound, ago));
	return glms_vec3_lerp(point, glms_mat4_mulv3(*hull->rewind, point, 1), ago);
}

struct hull_pair {
	struct placed_hull a, b;
	float margin;
};

/* A part of a sweep. Both ends run from 0, which is now, to 1, which is the sweep's start. */
struct interval {
	float start, end;
};

static vec3s gap_of(struct point_pair pair)
{
	return glms_vec3_sub(pair.b, pair.a);
}

static struct point_pair supports_at(struct hull_pair *hulls, vec3s gap, float ago)
{
	return (struct point_pair){farthest_at(&hulls->a, gap, ago),
	                           farthest_at(&hulls->b, glms_vec3_negate(gap), ago)};
}

/* Points move in straight lines, so along any direction the hulls are nearest at an end. */
static struct point_pair supports_during(struct hull_pair *hulls, vec3s gap, struct interval when)
{
	const struct point_pair last = supports_at(hulls, gap, when.end);
	if (when.start == when.end)
		return last;

	const struct point_pair first = supports_at(hulls, gap, when.start);
	return glms_vec3_dot(gap_of(first), gap) < glms_vec3_dot(gap_of(last), gap) ? first : last;
}

/* GJK moves a point in each hull closer until they meet or a plane separates the hulls. If neither
 * happens in MOST_STEPS, the hulls count as touching. With no direction yet, each point starts at
 * its hull's first vertex. */
static bool gjk_within_margin(struct hull_pair *hulls, struct interval when, vec3s *where)
{
	const float reach = hulls->margin + PRECISION;
	struct simplex simplex = {0};

	simplex_add(&simplex, supports_at(hulls, GLMS_VEC3_ZERO, when.end));
	for (int step = 0; step < MOST_STEPS && simplex.count < SIMPLEX_CORNERS; step++) {
		const float length = glms_vec3_norm(simplex.gap);
		if (length <= reach)
			break;

		const struct point_pair supports = supports_during(hulls, simplex.gap, when);
		if (!(glms_vec3_dot(gap_of(supports), simplex.gap) <= reach * length))
			return false;
		simplex_add(&simplex, supports);
	}
	*where = glms_vec3_center(simplex.nearest.a, simplex.nearest.b);
	return true;
}

/* Finds the first touch by bisection. A test of a long interval also takes in space that a turning
 * hull never enters, so only its "no" is final. */
static bool first_touch(struct hull_pair *hulls, struct interval when, vec3s *where)
{
	const float middle = (when.start + when.end) / 2;

	return gjk_within_margin(hulls, when, where) &&
	       (when.start - when.end <= SHORTEST_SWEEP ||
	        first_touch(hulls, (struct interval){when.start, middle}, where) ||
	        first_touch(hulls, (struct interval){middle, when.end}, where));
}

/* Most pairs fail the first test of a sweep, and so cost no more tests than a pair at rest. */
static bool pair_touches(struct hull_pair hulls, vec3s *where)
{
	const struct interval whole = {1, 0}, start = {1, 1}, now = {0, 0};
	const bool swept = hulls.a.rewind;
	const bool touch =
		(!swept || gjk_within_margin(&hulls, whole, where)) &&
		(gjk_within_margin(&hulls, now, where) ||
	     (swept && !gjk_within_margin(&hulls, start, where) && first_touch(&hulls, whole, where)));

	placed_hull_finish(&hulls.a);
	placed_hull_finish(&hulls.b);
	return touch;
}

bool hulls_touch(const struct hull *a, const struct hull *b, const struct scene *scene,
                 float margin, vec3s *where)
{
	return pair_touches((struct hull_pair){place(a, scene, NULL), place(b, scene, NULL), margin},
	                    where);
}

bool swept_hulls_touch(const struct swept_hull *a, const struct swept_hull *b,
                       const struct scene *scene, float margin, vec3s *where)
{
	return pair_touches((struct hull_pair){place(a->hull, scene, &a->rewind),
	                                       place(b->hull, scene, &b->rewind), margin},
	                    where);
}
