#include "geometry/lod.h"

#include <meshoptimizer.h>
#include <string.h>

enum {
	FEWEST_TRIANGLES = 96,  /* A smaller mesh is not worth simplifying. */
	MANY_TRIANGLES = 10000, /* Above this, levels lie further apart, to save time and memory. */
	MOST_TWINS = 16,
	NO_TWIN = -1,
};

/* The offset between bones and the coarsest level's error, as fractions of the mesh's size. */
#define BONE_PULL 0.02f
#define LARGEST_ERROR 0.05f

/* Shading and textures suffer on large triangles even where the shape does not, so a level's error
 * is at least this fraction of its average triangle's width. */
#define ERROR_PER_WIDTH 0.08f

/* A smooth surface's tangent plane passes a chord's far end at four times the chord's sag. */
#define HEIGHT_PER_ERROR 4.0f

/* A face's normals differ by less than these cosines: 6 degrees within a triangle, and on average
 * 15 from their mean. So a gently curved panel is a face too. */
#define TRIANGLE_COSINE 0.9945f
#define FACE_COSINE 0.966f

/* A face is large if it has this fraction of the mesh's area. */
#define LEAST_SHARE 0.001f

struct face {
	int parent; /* It is the face's own index at the root of a set. */
	float area;
	vec3s facing; /* It sums the triangles' normals, weighted by their areas. */
};

/* A triangle's corner in a level has a vertex of the full mesh, but perhaps not its normal. */
struct level_corner {
	uint16_t vertex;
	vec3s normal;
	bool has_own_normal;
};

/* The attributes that the simplifier may not merge. Vertices that differ only in their normals
 * share a point, and are called twins. */
struct point {
	vec3s position;
	vec2s uv, second_uv;
	uint16_t color[4];
	int submesh; /* No triangle may span two submeshes, since each may be drawn on its own. */
	int face;    /* A large flat face has its own points, and so keeps its plane. */
};

struct simplifier {
	struct mesh *mesh;
	ARRAY(struct point) points;
	/* Linked lists of the full mesh's corners, by point and corner. */
	int *first_twins, *next_twins;
	vec3s *bulges;  /* The full mesh's find_bulges(), by point. */
	float *heights; /* The most that each vertex's neighbours lie off its tangent plane. */
	float size, area;

	/* The triangles from which levels are made, and their own error. */
	ARRAY(unsigned) source;
	float source_error;
};

static int find_root(struct face *faces, int index)
{
	while (faces[index].parent != index)
		index = faces[index].parent = faces[faces[index].parent].parent;
	return index;
}

static bool is_shaded_flat(const struct mesh *mesh, const uint16_t *triangle)
{
	vec3s normals[3];

	for (int i = 0; i < 3; i++)
		normals[i] = glms_vec3_normalize(mesh->vertices.items[triangle[i]].normal);
	for (int i = 0; i < 3; i++)
		if (glms_vec3_dot(normals[i], normals[(i + 1) % 3]) < TRIANGLE_COSINE)
			return false;
	return true;
}

static void join(struct face *faces, int a, int b)
{
	a = find_root(faces, a);
	b = find_root(faces, b);
	if (a == b)
		return;
	faces[b].parent = a;
	faces[a].area += faces[b].area;
	faces[a].facing = glms_vec3_add(faces[a].facing, faces[b].facing);
}

/* Finds the large flat faces, such as CAD parts have, by union-find over the vertices. Returns each
 * triangle's face number, or 0 if it is on no face. The caller frees the array. */
static int *find_flat_faces(const struct mesh *mesh)
{
	const struct vertex *vertices = mesh->vertices.items;
	const int count = mesh->indices.count / 3;
	g_autofree struct face *faces = g_new0(struct face, mesh->vertices.count);
	int *numbers = g_new0(int, count);
	float area = 0;

	for (int i = 0; i < mesh->vertices.count; i++)
		faces[i].parent = i;
	for (int i = 0; i < count; i++) {
		const uint16_t *triangle = mesh->indices.items + 3 * (ptrdiff_t)i;
		const vec3s facing =
			triangle_facing(vertices[triangle[0]].position, vertices[triangle[1]].position,
		                    vertices[triangle[2]].position);

		area += glms_vec3_norm(facing);
		if (!is_shaded_flat(mesh, triangle))
			continue;
		join(faces, triangle[0], triangle[1]);
		join(faces, triangle[0], triangle[2]);
		numbers[i] = 1 + find_root(faces, triangle[0]);

		struct face *face = &faces[numbers[i] - 1];
		face->area += glms_vec3_norm(facing);
		face->facing = glms_vec3_add(face->facing, facing);
	}
	for (int i = 0; i < count; i++) {
		const int root = numbers[i] ? find_root(faces, numbers[i] - 1) : 0;
		const struct face *face = &faces[root];
		const bool counts = numbers[i] && face->area >= LEAST_SHARE * area &&
		                    glms_vec3_norm(face->facing) >= FACE_COSINE * face->area;
		numbers[i] = counts ? 1 + root : 0;
	}
	return numbers;
}

/* Each bone offsets its vertices its own way. That bends a straight limb, so it keeps its elbow. */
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

static struct point point_of(const struct vertex *vertex, float reach)
{
	struct point point = {vec3_step(vertex->position, pull_on(vertex), reach), vertex->uv,
	                      vertex->second_uv};

	memcpy(point.color, vertex->color, sizeof(vertex->color));
	point.color[3] = (uint16_t)(vertex->params.tint << 8 | vertex->params.skin);
	return point;
}

static void add_twin(struct simplifier *simplifier, int corner)
{
	const uint16_t *vertices = simplifier->mesh->indices.items;
	int *link = &simplifier->first_twins[simplifier->source.items[corner]];

	for (int tried = 0; *link != NO_TWIN; link = &simplifier->next_twins[*link])
		if (vertices[*link] == vertices[corner] || ++tried == MOST_TWINS)
			return;
	*link = corner;
	simplifier->next_twins[corner] = NO_TWIN;
}

static void find_points(struct simplifier *simplifier)
{
	const struct mesh *mesh = simplifier->mesh;
	const int count = mesh->indices.count;
	const float reach = 2 * BONE_PULL * glms_vec3_max(bounds_half_size(mesh->bounds));
	g_autofree int *faces = find_flat_faces(mesh);
	g_autofree struct point *by_vertex = g_new(struct point, mesh->vertices.count);
	g_autofree struct point *all = g_new(struct point, count);

	for (int i = 0; i < mesh->vertices.count; i++)
		by_vertex[i] = point_of(&mesh->vertices.items[i], reach);
	for (int i = 0, submesh = 0; i < count; i++) {
		submesh += i == mesh->submeshes.items[submesh].end;
		all[i] = by_vertex[mesh->indices.items[i]];
		all[i].submesh = submesh;
		all[i].face = faces[i / 3];
		simplifier->first_twins[i] = NO_TWIN;
	}
	array_reserve(&simplifier->source, count);
	simplifier->source.count = count;

	const int points = (int)meshopt_generateVertexRemap(simplifier->source.items, NULL, count, all,
	                                                    count, sizeof(*all));
	array_reserve(&simplifier->points, points);
	simplifier->points.count = points;
	meshopt_remapVertexBuffer(simplifier->points.items, all, count, sizeof(*all),
	                          simplifier->source.items);
	for (int i = 0; i < count; i++)
		add_twin(simplifier, i);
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
	const uint16_t *indices = simplifier->mesh->indices.items;
	const int first = simplifier->first_twins[point];
	uint16_t best = indices[first];

	for (int twin = simplifier->next_twins[first]; twin != NO_TWIN;
	     twin = simplifier->next_twins[twin])
		if (glms_vec3_dot(glms_vec3_sub(vertices[indices[twin]].normal, vertices[best].normal),
		                  facing) > 0)
			best = indices[twin];
	return best;
}

/* Returns how far on average the curved surface that the normals describe is above the triangle. */
static float sag_of(const struct vertex *vertices, const struct level_corner *triangle)
{
	float sum = 0;
	for (int i = 0; i < 3; i++) {
		const struct level_corner *from = &triangle[i], *to = &triangle[(i + 1) % 3];
		sum += glms_vec3_dot(
			glms_vec3_sub(from->normal, to->normal),
			glms_vec3_sub(vertices[from->vertex].position, vertices[to->vertex].position));
	}
	return sum / 24;
}

/* Returns each point's step that would take its triangles out to the curved surface. It is zero on
 * a border, where the edges that leave a point are not those that reach it. The triangles are given
 * both by their points and by their corners. The caller frees the result. */
static vec3s *find_bulges(const struct simplifier *simplifier, const unsigned *points,
                          const struct level_corner *corners, int count)
{
	vec3s *bulges = g_new0(vec3s, simplifier->points.count);
	g_autofree float *areas = g_new0(float, simplifier->points.count);
	g_autofree unsigned *open_edges = g_new0(unsigned, simplifier->points.count);

	for (int first = 0; first < count; first += 3) {
		const float area = glms_vec3_norm(facing_of(simplifier, &points[first]));
		const float sag = sag_of(simplifier->mesh->vertices.items, &corners[first]);
		for (int i = 0; i < 3; i++) {
			const unsigned point = points[first + i];
			bulges[point] = vec3_step(bulges[point], corners[first + i].normal, area * sag);
			areas[point] += area;
			open_edges[point] += points[first + (i + 1) % 3] - points[first + (i + 2) % 3];
		}
	}
	for (int i = 0; i < simplifier->points.count; i++)
		bulges[i] = open_edges[i] || !isnormal(areas[i]) ? GLMS_VEC3_ZERO
		                                                 : glms_vec3_divs(bulges[i], areas[i]);
	return bulges;
}

/* Finds the full mesh's heights and bulges. */
static void measure_curvature(struct simplifier *simplifier)
{
	const struct mesh *mesh = simplifier->mesh;
	const struct vertex *vertices = mesh->vertices.items;
	g_autofree struct level_corner *corners = g_new(struct level_corner, mesh->indices.count);

	for (int i = 0; i < mesh->indices.count; i++) {
		const uint16_t vertex = mesh->indices.items[i];
		float *height = &simplifier->heights[vertex];

		corners[i] = (struct level_corner){vertex, glms_vec3_normalize(vertices[vertex].normal)};
		for (int other = i - i % 3; other < i - i % 3 + 3; other++) {
			const vec3s edge = glms_vec3_sub(vertices[mesh->indices.items[other]].position,
			                                 vertices[vertex].position);
			*height = fmaxf(*height, fabsf(glms_vec3_dot(corners[i].normal, edge)));
		}
	}
	simplifier->bulges =
		find_bulges(simplifier, simplifier->source.items, corners, mesh->indices.count);
}

/* Removes the part of a normal that tilts it along `reach` by more than `height`. */
static vec3s remove_tilt(vec3s normal, vec3s reach, float height)
{
	const float tilt = glms_vec3_dot(normal, reach);
	return fabsf(tilt) > height ? vec3_step(normal, reach, -tilt / glms_vec3_norm2(reach)) : normal;
}

/* When a bevel collapses, its normals move to the corners of the face beside it, which then looks
 * dented. So a normal is corrected if it implies more curvature than the level's error allows. Each
 * direction is tested separately, so a cylinder with a bevelled end stays smooth all round. */
static struct level_corner correct_corner(const struct simplifier *simplifier,
                                          const uint16_t *triangle, int index, float error)
{
	const struct vertex *vertices = simplifier->mesh->vertices.items;
	const struct vertex *vertex = &vertices[triangle[index]];
	const vec3s a = glms_vec3_sub(vertices[triangle[(index + 1) % 3]].position, vertex->position),
				b = glms_vec3_sub(vertices[triangle[(index + 2) % 3]].position, vertex->position);
	const bool a_is_longer = glms_vec3_norm2(a) > glms_vec3_norm2(b);
	const vec3s along = a_is_longer ? a : b;
	const vec3s across = remove_tilt(a_is_longer ? b : a, along, 0);
	const float height = 1.01f * simplifier->heights[triangle[index]] + HEIGHT_PER_ERROR * error;

	const vec3s own = glms_vec3_normalize(vertex->normal);
	const vec3s normal = remove_tilt(remove_tilt(own, along, height), across, height);
	if (glms_vec3_eqv(normal, own))
		return (struct level_corner){triangle[index], own};

	/* Little is left of a normal that lay almost in the triangle's plane. */
	return (struct level_corner){
		triangle[index],
		glms_vec3_normalize(glms_vec3_norm(normal) > 0.5f ? normal : glms_vec3_cross(a, b)), true};
}

/* The caller frees the result. */
static struct level_corner *find_corners(const struct simplifier *simplifier,
                                         const unsigned *points, int count, float error)
{
	struct level_corner *corners = g_new(struct level_corner, count);

	for (int first = 0; first < count; first += 3) {
		const vec3s facing = facing_of(simplifier, &points[first]);
		uint16_t triangle[3];

		for (int i = 0; i < 3; i++)
			triangle[i] = twin_facing(simplifier, points[first + i], facing);
		for (int i = 0; i < 3; i++)
			corners[first + i] = correct_corner(simplifier, triangle, i, error);
	}
	return corners;
}

/* Fewer corners on the same round surface would enclose less, and a crowd would look thin. So each
 * moves outwards, by no more than the level's error. */
static void fill_level(const struct simplifier *simplifier, const unsigned *points, int count,
                       float error, struct mesh *level)
{
	const struct mesh *full = simplifier->mesh;
	g_autofree int *places = g_new0(int, full->vertices.count); /* 1-based indices in the level. */
	g_autofree struct level_corner *corners = find_corners(simplifier, points, count, error);
	g_autofree vec3s *bulges = find_bulges(simplifier, points, corners, count);

	for (int i = 0; i < count; i++) {
		int unshared = 0;
		int *place = corners[i].has_own_normal ? &unshared : &places[corners[i].vertex];

		if (!*place) {
			const vec3s step = glms_vec3_sub(bulges[points[i]], simplifier->bulges[points[i]]);
			struct vertex vertex = full->vertices.items[corners[i].vertex];

			if (corners[i].has_own_normal)
				vertex.normal = corners[i].normal;
			if (glms_vec3_norm(step) > 0)
				vertex.position =
					vec3_step(vertex.position, step, fminf(error / glms_vec3_norm(step), 1));
			array_append(&level->vertices, vertex);
			*place = level->vertices.count;
		}
		array_append(&level->indices, (uint16_t)(*place - 1));
	}
}

/* Puts the triangles in the order of their submeshes, by a counting sort, and lists those. */
static void sort_by_submesh(const struct simplifier *simplifier, unsigned *indices, int count,
                            struct mesh *level)
{
	const struct point *points = simplifier->points.items;
	const struct mesh *full = simplifier->mesh;
	g_autofree unsigned *unsorted = g_memdup2(indices, sizeof(*indices) * count);
	g_autofree int *counts = g_new0(int, full->submeshes.count);

	for (int i = 0; i < count; i++)
		counts[points[indices[i]].submesh]++;
	array_assign(&level->submeshes, full->submeshes.items, full->submeshes.count);
	for (int i = 0, start = 0; i < full->submeshes.count; start += counts[i++])
		level->submeshes.items[i].end = start;
	for (int i = 0; i < count; i++)
		indices[level->submeshes.items[points[unsorted[i]].submesh].end++] = unsorted[i];
}

static void add_level(struct simplifier *simplifier, unsigned *indices, int count, float error)
{
	const float width = sqrtf(simplifier->area / ((float)count / 6));
	struct mesh *level = mesh_create();

	meshopt_optimizeVertexCache(indices, indices, count, simplifier->points.count);
	sort_by_submesh(simplifier, indices, count, level);
	fill_level(simplifier, indices, count, error, level);
	if (level->vertices.count > MESH_MAX_VERTICES) {
		resource_unref(level);
		return;
	}
	mesh_seal_level(level, simplifier->mesh);
	array_append(&simplifier->mesh->levels,
	             (struct lod_level){level, fmaxf(error, ERROR_PER_WIDTH * width)});
}

/* Borders are locked, or cracks would open between a mesh and its neighbours. */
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
			array_assign(&simplifier->source, indices, count);
			simplifier->source_error = error;
		}
	}
}

void mesh_add_levels(struct mesh *mesh)
{
	if (mesh->strokes || mesh->morphs.count > 0 || mesh->has_vertex_alpha || !mesh->flat_colored ||
	    mesh->indices.count < 3 * FEWEST_TRIANGLES ||
	    !isnormal(glms_vec3_norm2(bounds_half_size(mesh->bounds))))
		return;

	g_autofree int *first_twins = g_new(int, mesh->indices.count);
	g_autofree int *next_twins = g_new(int, mesh->indices.count);
	g_autofree float *heights = g_new0(float, mesh->vertices.count);
	struct simplifier simplifier = {mesh, .first_twins = first_twins, .next_twins = next_twins,
	                                .heights = heights};

	find_points(&simplifier);
	simplifier.size = meshopt_simplifyScale(simplifier.points.items->position.raw,
	                                        simplifier.points.count, sizeof(struct point));
	for (int i = 0; i < simplifier.source.count; i += 3)
		simplifier.area += glms_vec3_norm(facing_of(&simplifier, &simplifier.source.items[i])) / 2;
	measure_curvature(&simplifier);
	if (isfinite(simplifier.area))
		simplify(&simplifier);
	g_free(simplifier.bulges);
	g_free(simplifier.points.items);
	g_free(simplifier.source.items);
}
