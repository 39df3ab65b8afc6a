#include "scene/detail.h"

#include <meshoptimizer.h>
#include <string.h>

enum {
	FEWEST_TRIANGLES = 96,  /* that are worth simplifying */
	MANY_TRIANGLES = 10000, /* above which levels lie further apart, to save time and memory */
	MOST_TWINS_TRIED = 16,
	NO_TWIN = -1,
};

/* Shares of the mesh's size: how far apart the bones are pulled, and the coarsest level's error. */
#define BONE_PULL 0.02f
#define LARGEST_ERROR 0.05f

/* Shading and textures suffer on large triangles even where the shape does not, so a level's error
 * is at least this share of its usual triangle's width. */
#define ERROR_PER_WIDTH 0.08f

/* What the simplifier may not mix. Vertices that differ only in their normals are twins. */
struct point {
	vec3s position;
	vec2s uv;
	uint16_t color[4];
};

struct simplifier {
	struct mesh *mesh;
	ARRAY(struct point) points;
	int *first_twins, *next_twins; /* vertices, by point and by vertex */
	vec3s *bulges;                 /* of the full mesh, by point */
	float size, area;

	/* The triangles from which levels are made, and their own error. */
	ARRAY(unsigned) source;
	float source_error;
};

/* Each bone pulls its own way. That bends a straight limb, which then keeps its elbow. */
static vec3s pull_on(const struct vertex *vertex)
{
	vec3s pulls[VERTEX_BONES], pull = GLMS_VEC3_ZERO;

	for (int i = 0; i < VERTEX_BONES; i++) {
		const float bone = vertex->bones[i];
		pulls[i] = VEC3(sinf(2.4f * bone), sinf(3.9f * bone + 1), cosf(2.4f * bone));
		pull = i == 0 ? pulls[0]
		              : vec3_step(pull, glms_vec3_sub(pulls[i], pulls[0]),
		                          (float)vertex->weights[i - 1] / UINT8_MAX);
	}
	return pull;
}

static void find_points(struct simplifier *simplifier)
{
	const struct mesh *mesh = simplifier->mesh;
	const int count = mesh->vertices.count;
	const float reach = 2 * BONE_PULL * glms_vec3_max(bounds_half_size(mesh->bounds));
	g_autofree struct point *all = g_new(struct point, count);
	g_autofree unsigned *point_of = g_new(unsigned, count);

	for (int i = 0; i < count; i++) {
		const struct vertex *vertex = &mesh->vertices.items[i];
		all[i] = (struct point){vec3_step(vertex->position, pull_on(vertex), reach), vertex->uv};
		memcpy(all[i].color, vertex->color, sizeof(vertex->color));
		all[i].color[3] = (uint16_t)(vertex->finish.tint << 8 | vertex->finish.skin);
		simplifier->first_twins[i] = NO_TWIN;
	}
	array_reserve(&simplifier->points, count);
	simplifier->points.count =
		(int)meshopt_generateVertexRemap(point_of, NULL, count, all, count, sizeof(*all));
	meshopt_remapVertexBuffer(simplifier->points.items, all, count, sizeof(*all), point_of);

	for (int i = 0; i < count; i++) {
		simplifier->next_twins[i] = simplifier->first_twins[point_of[i]];
		simplifier->first_twins[point_of[i]] = i;
	}
	array_for_each(index, &mesh->indices)
		array_append(&simplifier->source, point_of[*index]);
}

static vec3s facing_of(const struct simplifier *simplifier, const unsigned *triangle)
{
	const struct point *points = simplifier->points.items;
	return triangle_facing(points[triangle[0]].position, points[triangle[1]].position,
	                       points[triangle[2]].position);
}

static uint16_t twin_facing(const struct simplifier *simplifier, unsigned point, vec3s facing)
{
	const struct vertex *vertices = simplifier->mesh->vertices.items;
	int best = simplifier->first_twins[point], tried = 1;

	for (int twin = simplifier->next_twins[best]; twin != NO_TWIN && tried++ < MOST_TWINS_TRIED;
	     twin = simplifier->next_twins[twin])
		if (glms_vec3_dot(glms_vec3_sub(vertices[twin].normal, vertices[best].normal), facing) > 0)
			best = twin;
	return (uint16_t)best;
}

/* How far on average the curved surface that the normals describe lies above the flat triangle. */
static float sag_of(const struct vertex *const *corners, const vec3s *normals)
{
	float sum = 0;
	for (int i = 0; i < 3; i++)
		sum += glms_vec3_dot(glms_vec3_sub(normals[i], normals[(i + 1) % 3]),
		                     glms_vec3_sub(corners[i]->position, corners[(i + 1) % 3]->position));
	return sum / 24;
}

/* For each point, the step that would take the triangles around it out to that surface. It is zero
 * on a border, where the edges that leave a point are not those that reach it. The triangles are
 * given both by their points and by their vertices. The caller frees the result. */
static vec3s *find_bulges(const struct simplifier *simplifier, const unsigned *points,
                          const uint16_t *vertices, int count)
{
	vec3s *bulges = g_new0(vec3s, simplifier->points.count);
	g_autofree float *areas = g_new0(float, simplifier->points.count);
	g_autofree unsigned *open_edges = g_new0(unsigned, simplifier->points.count);

	for (int first = 0; first < count; first += 3) {
		const struct vertex *corners[3];
		vec3s normals[3];
		for (int i = 0; i < 3; i++) {
			corners[i] = &simplifier->mesh->vertices.items[vertices[first + i]];
			normals[i] = glms_vec3_normalize(corners[i]->normal);
		}

		const float area = glms_vec3_norm(facing_of(simplifier, &points[first]));
		const float sag = sag_of(corners, normals);
		for (int i = 0; i < 3; i++) {
			const unsigned point = points[first + i];
			bulges[point] = vec3_step(bulges[point], normals[i], area * sag);
			areas[point] += area;
			open_edges[point] += points[first + (i + 1) % 3] - points[first + (i + 2) % 3];
		}
	}
	for (int i = 0; i < simplifier->points.count; i++)
		bulges[i] = open_edges[i] || !isnormal(areas[i]) ? GLMS_VEC3_ZERO
		                                                 : glms_vec3_divs(bulges[i], areas[i]);
	return bulges;
}

/* Fewer corners on the same round surface would enclose less, and a crowd would look thin. So each
 * moves outwards, by no more than the level's error. */
static struct mesh *build_level(const struct simplifier *simplifier, const unsigned *points,
                                int count, float error)
{
	const struct mesh *full = simplifier->mesh;
	struct mesh *level = mesh_create();
	g_autofree uint16_t *vertices = g_new(uint16_t, count);
	g_autofree int *places = g_new0(int, full->vertices.count); /* in the level, from one */

	for (int i = 0; i < count; i++)
		vertices[i] = twin_facing(simplifier, points[i], facing_of(simplifier, &points[i - i % 3]));

	g_autofree vec3s *bulges = find_bulges(simplifier, points, vertices, count);
	for (int i = 0; i < count; i++) {
		if (!places[vertices[i]]) {
			const vec3s step = glms_vec3_sub(bulges[points[i]], simplifier->bulges[points[i]]);
			struct vertex vertex = full->vertices.items[vertices[i]];

			if (glms_vec3_norm(step) > 0)
				vertex.position =
					vec3_step(vertex.position, step, fminf(error / glms_vec3_norm(step), 1));
			array_append(&level->vertices, vertex);
			places[vertices[i]] = level->vertices.count;
		}
		array_append(&level->indices, (uint16_t)(places[vertices[i]] - 1));
	}
	mesh_seal_level(level, full);
	return level;
}

static void add_level(struct simplifier *simplifier, unsigned *indices, int count, float error)
{
	const float width = sqrtf(simplifier->area / ((float)count / 6));

	meshopt_optimizeVertexCache(indices, indices, count, simplifier->points.count);
	array_append(&simplifier->mesh->levels,
	             (struct detail_level){build_level(simplifier, indices, count, error),
	                                   fmaxf(error, ERROR_PER_WIDTH * width)});
}

/* Borders stay put, or a mesh would part from its neighbours. */
static void simplify(struct simplifier *simplifier)
{
	g_autofree unsigned *indices = g_new(unsigned, simplifier->source.count);

	for (int finer = simplifier->source.count;
	     finer >= 3 * FEWEST_TRIANGLES && simplifier->mesh->levels.count < MESH_MAX_LEVELS;) {
		const int wanted = finer > 3 * MANY_TRIANGLES ? finer / 3 : finer / 4 * 3;
		float error = 0;
		const int count = (int)meshopt_simplify(
			indices, simplifier->source.items, simplifier->source.count,
			simplifier->points.items->position.raw, simplifier->points.count, sizeof(struct point),
			wanted, LARGEST_ERROR, meshopt_SimplifyLockBorder, &error);
		if (count == 0 || count > finer / 8 * 7)
			break;

		error = simplifier->source_error + error * simplifier->size;
		add_level(simplifier, indices, count, error);
		finer = count;

		/* Starting from the full mesh is more exact, but the time must stay in proportion. */
		if (count > 3 * MANY_TRIANGLES / 4) {
			memcpy(simplifier->source.items, indices, sizeof(*indices) * count);
			simplifier->source.count = count;
			simplifier->source_error = error;
		}
	}
}

void mesh_add_levels(struct mesh *mesh)
{
	if (mesh->strokes || mesh->morphs.count > 0 || mesh->faint || !mesh->even ||
	    mesh->indices.count < 3 * FEWEST_TRIANGLES ||
	    !isnormal(glms_vec3_norm2(bounds_half_size(mesh->bounds))))
		return;

	g_autofree int *first_twins = g_new(int, mesh->vertices.count);
	g_autofree int *next_twins = g_new(int, mesh->vertices.count);
	struct simplifier simplifier = {mesh, .first_twins = first_twins, .next_twins = next_twins};

	find_points(&simplifier);
	simplifier.size = meshopt_simplifyScale(simplifier.points.items->position.raw,
	                                        simplifier.points.count, sizeof(struct point));
	for (int i = 0; i < simplifier.source.count; i += 3)
		simplifier.area += glms_vec3_norm(facing_of(&simplifier, &simplifier.source.items[i])) / 2;
	simplifier.bulges =
		find_bulges(&simplifier, simplifier.source.items, mesh->indices.items, mesh->indices.count);
	if (isfinite(simplifier.area))
		simplify(&simplifier);
	g_free(simplifier.bulges);
	g_free(simplifier.points.items);
	g_free(simplifier.source.items);
}
