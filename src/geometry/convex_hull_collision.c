#include "geometry/convex_hull_collision.h"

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
	const mat4s *rewind; /* The matrix that rewinds a swept hull, or NULL. */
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

	const vec3s rewound = mat4_direction(glms_mat4_transpose(*hull->rewind), direction);
	const vec3s point = farthest_along(hull, glms_vec3_lerp(direction, rewound, ago));
	return glms_vec3_lerp(point, mat4_point(*hull->rewind, point), ago);
}

enum { SIMPLEX_CORNERS = 4, EDGES = SIMPLEX_CORNERS - 1 };

struct point_pair {
	vec3s a, b;
};

/* The simplex of the GJK (Gilbert-Johnson-Keerthi) algorithm, which finds the nearest points of two
 * convex shapes. Each corner pairs a point of each shape, and stands for the gap between them: a
 * point of the Minkowski difference. A zeroed simplex is empty. */
struct simplex {
	struct point_pair corners[SIMPLEX_CORNERS];
	int count;
	struct point_pair nearest; /* The weighted mean of the corners that has the least gap. */
	vec3s gap;                 /* nearest.b - nearest.a, without their rounding errors. */
};

/* This is a point of the simplex. It uses doubles, because the direction of a millimetre's gap must
 * stay accurate across metres. */
struct barycentric {
	double weights[EDGES]; /* The older corners' weights; the newest has the remainder. */
	double gap[3];
};

static double dot(const double a[3], const double b[3])
{
	return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static double determinant(const double a[3], const double b[3], const double c[3])
{
	return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
	       a[2] * (b[0] * c[1] - b[1] * c[0]);
}

/* The apex is the newest corner's gap, and the edges lead from it to the older corners' gaps. */
struct fan {
	double apex[3], edges[EDGES][3];
};

/* Projects the origin onto the face that has the edges in the mask, by Cramer's rule. Returns
 * whether it falls within that face. */
static bool project(const struct fan *fan, unsigned mask, struct barycentric *point)
{
	double gram[EDGES][EDGES], wanted[EDGES];

	for (int i = 0; i < EDGES; i++) {
		wanted[i] = mask >> i & 1 ? -dot(fan->edges[i], fan->apex) : 0;
		for (int j = 0; j < EDGES; j++)
			gram[i][j] = mask >> i & mask >> j & 1 ? dot(fan->edges[i], fan->edges[j]) : i == j;
	}

	const double volume = determinant(gram[0], gram[1], gram[2]);
	double *weights = point->weights;
	for (int i = 0; i < EDGES; i++)
		weights[i] = determinant(wanted, gram[(i + 1) % EDGES], gram[(i + 2) % EDGES]) / volume;
	for (int axis = 0; axis < 3; axis++)
		point->gap[axis] = fan->apex[axis] + weights[0] * fan->edges[0][axis] +
		                   weights[1] * fan->edges[1][axis] + weights[2] * fan->edges[2][axis];
	return weights[0] >= 0 && weights[1] >= 0 && weights[2] >= 0 &&
	       weights[0] + weights[1] + weights[2] <= 1;
}

/* The newest corner was chosen for being nearer, so only the faces that contain it are tried. */
static struct barycentric nearest_point(const struct simplex *simplex, struct point_pair newest)
{
	struct fan fan = {0};
	struct barycentric best = {0}, point;

	for (int axis = 0; axis < 3; axis++) {
		best.gap[axis] = fan.apex[axis] = newest.b.raw[axis] - newest.a.raw[axis];
		for (int i = 0; i < simplex->count; i++)
			fan.edges[i][axis] = (double)simplex->corners[i].b.raw[axis] -
			                     simplex->corners[i].a.raw[axis] - fan.apex[axis];
	}
	for (unsigned mask = 1; mask < 1U << simplex->count; mask++)
		if (project(&fan, mask, &point) && dot(point.gap, point.gap) < dot(best.gap, best.gap))
			best = point;
	return best;
}

/* Adds a corner, and drops those that have no weight in the new nearest point. The simplex must
 * have room for the corner. It is left full only if the shapes overlap. */
static void simplex_add(struct simplex *simplex, struct point_pair corner)
{
	const struct barycentric point = nearest_point(simplex, corner);
	struct point_pair nearest = corner;
	int kept = 0;

	for (int i = 0; i < simplex->count; i++) {
		const struct point_pair older = simplex->corners[i];
		const float weight = (float)point.weights[i];

		nearest.a = vec3_step(nearest.a, glms_vec3_sub(older.a, corner.a), weight);
		nearest.b = vec3_step(nearest.b, glms_vec3_sub(older.b, corner.b), weight);
		if (weight > 0)
			simplex->corners[kept++] = older;
	}
	simplex->corners[kept] = corner;
	simplex->count = kept + 1;
	simplex->nearest = nearest;
	simplex->gap = VEC3((float)point.gap[0], (float)point.gap[1], (float)point.gap[2]);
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
bool hulls_touch(const struct hull *a, const struct hull *b, const struct scene *scene,
                 const mat4s *rewinds, float margin, vec3s *where)
{
	const struct interval whole = {1, 0}, start = {1, 1}, now = {0, 0};
	struct hull_pair hulls = {place(a, scene, rewinds),
	                          place(b, scene, rewinds ? &rewinds[1] : NULL), margin};
	const bool touch = (!rewinds || gjk_within_margin(&hulls, whole, where)) &&
	                   (gjk_within_margin(&hulls, now, where) ||
	                    (rewinds && !gjk_within_margin(&hulls, start, where) &&
	                     first_touch(&hulls, whole, where)));

	placed_hull_finish(&hulls.a);
	placed_hull_finish(&hulls.b);
	return touch;
}
