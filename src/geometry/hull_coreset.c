#include "geometry/hull_coreset.h"

/* The samples are the cells of a cube map with this many to a side. */
enum { REST_GRID = 16, MORPH_GRID = 8 };
G_STATIC_ASSERT(6 * REST_GRID * REST_GRID == CORESET_SAMPLES);

enum { RUN_LENGTH = 64, NO_GROUP = -1 };

/* Neighbours in a vertex buffer are mostly neighbours in space, so a box around each run of them
 * lets a search skip most of the points. */
struct cloud {
	const vec3s *points;
	int count;
	struct bounds *runs;
};

static float distance2_to_box(vec3s point, const struct bounds *box)
{
	return glms_vec3_distance2(point, glms_vec3_minv(glms_vec3_maxv(point, box->min), box->max));
}

/* A `guess` that is near the answer shortens the search. */
static int nearest_point(const struct cloud *cloud, vec3s to, int guess)
{
	float least = glms_vec3_distance2(cloud->points[guess], to);

	for (int first = 0; first < cloud->count; first += RUN_LENGTH) {
		if (distance2_to_box(to, &cloud->runs[first / RUN_LENGTH]) >= least)
			continue;
		for (int i = first; i < MIN(first + RUN_LENGTH, cloud->count); i++) {
			const float distance2 = glms_vec3_distance2(cloud->points[i], to);
			if (distance2 < least) {
				least = distance2;
				guess = i;
			}
		}
	}
	return guess;
}

/* The cells span equal angles, so no direction is more than 1.11 / `grid` radians from one. */
static vec3s cell_direction(int cell, int grid)
{
	const int face = cell / (grid * grid), places[] = {cell % grid, cell / grid % grid};
	vec3s direction;

	direction.raw[face % 3] = face < 3 ? 1 : -1;
	for (int i = 0; i < 2; i++)
		direction.raw[(face + 1 + i) % 3] =
			tanf((((float)places[i] + 0.5f) / (float)grid - 0.5f) * GLM_PI_2f);
	return glms_vec3_normalize(direction);
}

/* Dudley's construction keeps the point that is nearest to each sample of a sphere of twice the
 * points' radius R. If no direction is more than A radians from a sample, the hull shrinks by at
 * most 2RA², whatever its shape. The points that are kept go into group 0. */
static void keep_outermost(const vec3s *points, int count, int grid, int *groups)
{
	g_autofree struct bounds *runs = g_new(struct bounds, count / RUN_LENGTH + 1);
	const struct cloud cloud = {points, count, runs};
	struct bounds all = BOUNDS_EMPTY;
	float radius2 = 0;

	for (int i = 0; i < count; i++) {
		struct bounds *run = &runs[i / RUN_LENGTH];
		*run = bounds_with(i % RUN_LENGTH ? *run : BOUNDS_EMPTY, points[i]);
		all = bounds_with(all, points[i]);
	}
	const vec3s centre = bounds_centre(all);
	for (int i = 0; i < count; i++)
		radius2 = fmaxf(radius2, glms_vec3_distance2(points[i], centre));

	for (int cell = 0, nearest = 0; cell < 6 * grid * grid; cell++) {
		nearest = nearest_point(
			&cloud, vec3_step(centre, cell_direction(cell, grid), 2 * sqrtf(radius2)), nearest);
		groups[nearest] = 0;
	}
}

/* A part has only the bones that it needs, which keeps its bounds tight. */
static uint8_t copy_bone(struct mesh *part, const struct bone *bone)
{
	array_for_each(own, &part->bones)
		if (own->joint == bone->joint && !memcmp((const char *)&own->inverse_bind,
		                                         (const char *)&bone->inverse_bind, sizeof(mat4s)))
			return (uint8_t)(own - part->bones.items);
	array_append(&part->bones, *bone);
	return (uint8_t)(part->bones.count - 1);
}

/* Copies a vertex into the part, and returns its index there. */
static int copy_vertex(struct mesh *part, const struct mesh *mesh, struct vertex vertex)
{
	for (int i = 0; mesh->bones.count > 0 && i < VERTEX_BONES; i++)
		vertex.bones[i] = i == 0 || vertex.weights[i - 1]
		                      ? copy_bone(part, &mesh->bones.items[vertex.bones[i]])
		                      : vertex.bones[0];
	array_append(&part->vertices, vertex);
	return part->vertices.count - 1;
}

static void copy_displacement(struct mesh *part, int channel, struct morph_delta delta)
{
	if (part->morphs.count == 0 || part->morphs.items[part->morphs.count - 1].channel != channel)
		array_append(&part->morphs, (struct morph){channel});
	array_append(&part->morphs.items[part->morphs.count - 1].deltas, delta);
}

/* Copies each vertex, with its bones and morphs, into the part that `groups` gives it. The parts
 * start as NULL, and are created as they are needed. */
static void split(const struct mesh *mesh, const int *groups, struct mesh **parts)
{
	g_autofree int *places = g_new0(int, mesh->vertices.count);

	for (int i = 0; i < mesh->vertices.count; i++) {
		if (groups[i] == NO_GROUP)
			continue;
		parts[groups[i]] = parts[groups[i]] ?: mesh_create();
		places[i] = copy_vertex(parts[groups[i]], mesh, mesh->vertices.items[i]);
	}
	array_for_each(morph, &mesh->morphs)
		array_for_each(moved, &morph->deltas)
			if (groups[moved->vertex] != NO_GROUP)
				copy_displacement(
					parts[groups[moved->vertex]], morph->channel,
					(struct morph_delta){moved->position, .vertex = places[moved->vertex]});
}

/* Takes the reference, and returns one to a part with only the vertices that are outermost at rest
 * or under any one morph. */
static struct mesh *thin(struct mesh *part)
{
	const int count = part->vertices.count;
	g_autofree vec3s *points = g_new(vec3s, count);
	g_autofree int *groups = g_new(int, count);
	struct mesh *thinned = NULL;

	for (int i = 0; i < count; i++) {
		points[i] = part->vertices.items[i].position;
		groups[i] = NO_GROUP;
	}
	keep_outermost(points, count, REST_GRID, groups);
	array_for_each(morph, &part->morphs) {
		array_for_each(moved, &morph->deltas)
			points[moved->vertex] = glms_vec3_add(points[moved->vertex], moved->position);
		keep_outermost(points, count, MORPH_GRID, groups);
		array_for_each(moved, &morph->deltas)
			points[moved->vertex] = part->vertices.items[moved->vertex].position;
	}
	split(part, groups, &thinned);
	resource_unref(part);
	return thinned;
}

static void choose_parts(struct coreset *coreset)
{
	const struct mesh *mesh = coreset->mesh;
	g_autofree int *groups = g_new0(int, mesh->vertices.count);
	struct mesh *parts[MESH_MAX_BONES] = {0};

	for (int i = 0; mesh->bones.count > 0 && i < mesh->vertices.count; i++)
		groups[i] = mesh->vertices.items[i].bones[0];
	split(mesh, groups, parts);

	for (int bone = 0; bone < COUNT_OF(parts); bone++) {
		if (!parts[bone])
			continue;
		struct mesh *part =
			parts[bone]->vertices.count > CORESET_SAMPLES ? thin(parts[bone]) : parts[bone];
		mesh_seal(part);
		array_append(&coreset->parts, part);
	}
}

static void coreset_finish(void *data)
{
	struct coreset *coreset = data;

	array_release_each(&coreset->parts, resource_unref);
	g_hash_table_remove(coreset->cache, coreset->mesh);
	g_hash_table_unref(coreset->cache);
	resource_unref(coreset->mesh);
}

GHashTable *coreset_cache_create(void)
{
	return g_hash_table_new(NULL, NULL);
}

struct coreset *coreset_of(GHashTable *cache, struct mesh *mesh)
{
	struct coreset *coreset = g_hash_table_lookup(cache, mesh);
	if (coreset)
		return resource_ref(coreset);

	coreset = resource_create(RESOURCE_OTHER, sizeof(*coreset), coreset_finish);
	coreset->mesh = resource_ref(mesh);
	coreset->cache = g_hash_table_ref(cache);
	g_hash_table_insert(cache, mesh, coreset);
	choose_parts(coreset);
	return coreset;
}
