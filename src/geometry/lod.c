#include "geometry/lod.h"

#include "geometry/edge_collapse.h"

enum { FEWEST_TRIANGLES = 96 }; /* A smaller mesh is not worth simplifying. */

/* A level has this share of the triangles of the one before. While the error is below a fraction of
 * the mesh's size, levels are large and serve only close-ups, so they lie further apart. */
#define LEVEL_SHARE 0.72f
#define CLOSE_UP_SHARE 0.5f
#define CLOSE_UP_ERROR (1 / 3000.0f)

/* A smooth surface shows its shape only in outline, but a crease shows from every side. So the
 * error that is seen grows with the share of creases, up to a limit. */
#define CREASE_WEIGHT 7.0f
#define MOST_EXPOSURE 3.0f

/* A level's vertex has the place and the motion of one of the full mesh's, and another's looks. */
struct vertex_source {
	uint16_t point, vertex;
};

/* Returns how far on average the curved surface that the normals describe is above a triangle. */
static float sag_of(const vec3s *positions, const vec3s *normals)
{
	float sum = 0;
	for (int from = 0, to = 2; from < 3; to = from++)
		sum += glms_vec3_dot(glms_vec3_sub(normals[from], normals[to]),
		                     glms_vec3_sub(positions[from], positions[to]));
	return sum / 24;
}

/* Returns each point's step that would take its present triangles out to the curved surface. The
 * caller frees the steps. */
static vec3s *find_bulges(const struct simplifier *simplifier)
{
	const struct mesh *mesh = simplifier->mesh;
	vec3s *bulges = g_new0(vec3s, mesh->vertices.count);
	g_autofree float *areas = g_new0(float, mesh->vertices.count);

	for (int first = 0; first < mesh->indices.count; first += 3) {
		const uint16_t *corners = &simplifier->corners[first];
		vec3s positions[3], normals[3];

		if (*corners == COLLAPSED)
			continue;
		for (int i = 0; i < 3; i++) {
			positions[i] = mesh->vertices.items[simplifier->points[corners[i]]].position;
			normals[i] = mesh->vertices.items[corners[i]].normal;
		}

		const float area =
			glms_vec3_norm(triangle_facing(positions[0], positions[1], positions[2]));
		const float sag = sag_of(positions, normals);
		for (int i = 0; i < 3; i++) {
			const int point = simplifier->points[corners[i]];
			bulges[point] = vec3_step(bulges[point], normals[i], area * sag);
			areas[point] += area;
		}
	}
	for (int i = 0; i < mesh->vertices.count; i++)
		bulges[i] = simplifier->on_border[i] || !isnormal(areas[i])
		                ? GLMS_VEC3_ZERO
		                : glms_vec3_divs(bulges[i], areas[i]);
	return bulges;
}

/* Gives the level the triangles that remain, in their old order, on which blending depends. It
 * numbers the vertices in the order of their first use, and returns how many there are. */
static int add_triangles(const struct simplifier *simplifier, struct mesh *level,
                         struct vertex_source *sources)
{
	const struct mesh *full = simplifier->mesh;
	g_autofree uint16_t *places = g_new0(uint16_t, full->vertices.count); /* They count from 1. */
	int corner = 0, count = 0;

	array_reserve(&level->indices, 3 * simplifier->triangles);
	array_assign(&level->submeshes, full->submeshes.items, full->submeshes.count);
	array_for_each(submesh, &level->submeshes) {
		for (; corner < submesh->end; corner++) {
			const uint16_t vertex = simplifier->corners[corner];
			if (vertex == COLLAPSED)
				continue;
			if (!places[vertex]) {
				sources[count++] = (struct vertex_source){simplifier->points[vertex], vertex};
				places[vertex] = (uint16_t)count;
			}
			array_append(&level->indices, (uint16_t)(places[vertex] - 1));
		}
		submesh->end = level->indices.count;
	}
	return count;
}

/* Fewer corners on the same round surface would enclose less, and a crowd would look thin. So each
 * moves outwards, by no more than the level's error or its clearance. */
static void add_vertices(const struct simplifier *simplifier, const vec3s *full_bulges,
                         struct mesh *level, const struct vertex_source *sources, int count)
{
	const struct vertex *vertices = simplifier->mesh->vertices.items;
	g_autofree vec3s *bulges = find_bulges(simplifier);

	array_reserve(&level->vertices, count);
	for (const struct vertex_source *source = sources; source < sources + count; source++) {
		const struct vertex *place = &vertices[source->point];
		const vec3s step = glms_vec3_sub(bulges[source->point], full_bulges[source->point]);
		const float length = glms_vec3_norm(step);
		const struct clearance left = simplifier->clearances[source->point];
		const float most = glm_clamp(fminf(left.above, left.below), 0, simplifier->error);
		struct vertex vertex = vertices[source->vertex];

		vertex.position = isnormal(length)
		                      ? vec3_step(place->position, step, fminf(most / length, 1))
		                      : place->position;
		memcpy(vertex.bones, place->bones, sizeof(vertex.bones));
		memcpy(vertex.weights, place->weights, sizeof(vertex.weights));
		array_append(&level->vertices, vertex);
	}
}

static void add_morphs(const struct mesh *full, struct mesh *level,
                       const struct vertex_source *sources)
{
	g_autofree const struct morph_delta **deltas =
		g_new0(const struct morph_delta *, full->vertices.count);

	array_for_each(morph, &full->morphs) {
		struct morph own = {morph->channel};

		array_for_each(delta, &morph->deltas)
			deltas[delta->vertex] = delta;
		for (int i = 0; i < level->vertices.count; i++) {
			const struct morph_delta *place = deltas[sources[i].point],
									 *looks = deltas[sources[i].vertex];
			if (place || looks)
				array_append(&own.deltas,
				             (struct morph_delta){place ? place->position : GLMS_VEC3_ZERO,
				                                  looks ? looks->normal : GLMS_VEC3_ZERO, i});
		}
		array_for_each(delta, &morph->deltas)
			deltas[delta->vertex] = NULL;
		if (own.deltas.count > 0)
			array_append(&level->morphs, own);
	}
}

static struct lod_level make_level(const struct simplifier *simplifier, const vec3s *full_bulges)
{
	const struct mesh *full = simplifier->mesh;
	g_autofree struct vertex_source *sources = g_new(struct vertex_source, full->vertices.count);
	struct mesh *level = mesh_create();
	const float exposure = fminf(1 + CREASE_WEIGHT * simplifier->crease_share, MOST_EXPOSURE);
	const int count = add_triangles(simplifier, level, sources);

	add_vertices(simplifier, full_bulges, level, sources, count);
	add_morphs(full, level, sources);
	mesh_seal_level(level, full);
	return (struct lod_level){level, exposure * simplifier->error, simplifier->error};
}

void mesh_add_levels_within(struct mesh *mesh, const struct clearance *clearances)
{
	if (mesh->strokes || mesh->has_vertex_alpha || !mesh->flat_colored ||
	    mesh->indices.count < 3 * FEWEST_TRIANGLES ||
	    !isnormal(glms_vec3_norm2(bounds_half_size(mesh->bounds))))
		return;

	struct simplifier simplifier;
	simplifier_init(&simplifier, mesh, clearances);

	const float close_up_error = CLOSE_UP_ERROR * 2 * glms_vec3_max(bounds_half_size(mesh->bounds));
	g_autofree vec3s *full_bulges = find_bulges(&simplifier);
	while (simplifier.triangles >= FEWEST_TRIANGLES && mesh->levels.count < MESH_MAX_LEVELS) {
		const float share = simplifier.error < close_up_error ? CLOSE_UP_SHARE : LEVEL_SHARE;

		if (!simplifier_reduce(&simplifier, (int)(share * (float)simplifier.triangles)) ||
		    simplifier.triangles == 0)
			break;
		array_append(&mesh->levels, make_level(&simplifier, full_bulges));
	}
	simplifier_finish(&simplifier);
}

void mesh_add_levels(struct mesh *mesh)
{
	mesh_add_levels_within(mesh, NULL);
}
