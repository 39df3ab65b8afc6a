/* Prepares one normalized primitive to be split into meshes: it sorts skin weights, fills in
 * normals, welds vertices and optimizes for the vertex cache. */
#include <meshoptimizer.h>
#include <string.h>

#include "geometry/strokes.h"
#include "importer/import_scene.h"

/* Sorts and normalizes the weights. A vertex with none is bound to `rigid`, the last skin joint. */
static void normalize_weights(struct import_vertex *vertex, int rigid)
{
	const struct import_vertex given = *vertex;
	int count = 0;
	double sum = 0;

	for (int i = 0; i < SKIN_WEIGHTS; i++) {
		if (given.weights[i] <= 0)
			continue;
		int at = count++;
		for (; at > 0 && vertex->weights[at - 1] < given.weights[i]; at--) {
			vertex->weights[at] = vertex->weights[at - 1];
			vertex->bones[at] = vertex->bones[at - 1];
		}
		vertex->weights[at] = given.weights[i];
		vertex->bones[at] = given.bones[i];
		sum += given.weights[i];
	}
	for (int i = 0; i < SKIN_WEIGHTS; i++) {
		vertex->weights[i] = i < count ? (float)(vertex->weights[i] / sum) : (float)(i == 0);
		if (i >= count)
			vertex->bones[i] = count ? vertex->bones[0] : rigid;
	}
}

/* Frees `old`, and returns a copy of its items in the order that `sources` lists them. */
static void *gather(void *old, size_t size, const int *sources, int count)
{
	char *items = old ? g_malloc_n(count, size) : NULL;

	for (int i = 0; items && i < count; i++)
		memcpy(items + size * i, (char *)old + size * sources[i], size);
	g_free(old);
	return items;
}

/* Replaces the vertices with copies of those in `sources`, and zeroes morphs' normal deltas. */
static void copy_vertices(struct primitive *primitive, const int *sources, int count)
{
	primitive->vertices.items =
		gather(primitive->vertices.items, sizeof(struct import_vertex), sources, count);
	primitive->vertices.count = primitive->vertices.capacity = count;
	array_for_each(target, &primitive->targets) {
		target->positions = gather(target->positions, sizeof(vec3s), sources, count);
		g_free(target->normals);
		target->normals = g_new0(vec3s, count);
	}
}

void primitive_unshare_vertices(struct primitive *primitive)
{
	copy_vertices(primitive, primitive->indices.items, primitive->indices.count);
	for (int i = 0; i < primitive->indices.count; i++)
		primitive->indices.items[i] = i;
}

/* Applies `target` at weight one, unless it is NULL. */
static vec3s normal_of_triangle(const struct primitive *primitive, const int *indices,
                                const struct morph_target *target)
{
	vec3s points[3];

	for (int i = 0; i < 3; i++)
		points[i] = glms_vec3_add(primitive->vertices.items[indices[i]].position,
		                          target ? target->positions[indices[i]] : GLMS_VEC3_ZERO);

	/* It is scaled first, because the square of a tiny face's area would underflow. */
	const vec3s normal = triangle_facing(points[0], points[1], points[2]);
	const float largest = glms_vec3_max(glms_vec3_abs(normal));
	return isnormal(largest) ? glms_vec3_normalize(glms_vec3_divs(normal, largest)) : AXIS_Y;
}

static void flatten_faces(struct primitive *primitive)
{
	const int *indices = primitive->indices.items;

	primitive_unshare_vertices(primitive);
	for (int first = 0; first < primitive->indices.count; first += 3) {
		const vec3s normal = normal_of_triangle(primitive, &indices[first], NULL);
		for (int i = first; i < first + 3; i++)
			primitive->vertices.items[i].normal = normal;
		array_for_each(target, &primitive->targets)
			target->normals[first] = target->normals[first + 1] = target->normals[first + 2] =
				glms_vec3_sub(normal_of_triangle(primitive, &indices[first], target), normal);
	}
}

static void repair_normals(struct primitive *primitive)
{
	for (int i = 0; i < primitive->indices.count; i++) {
		vec3s *normal = &primitive->vertices.items[primitive->indices.items[i]].normal;
		if (!isnormal(glms_vec3_norm2(*normal)))
			*normal = normal_of_triangle(primitive, &primitive->indices.items[i - i % 3], NULL);
	}
}

/* Makes a stroke like `quad` from the four vertices that start at `first`, two at each end. */
static void shape_stroke(struct primitive *primitive, int first, const struct mesh *quad)
{
	for (int i = 0; i < 4; i++) {
		const int other_end = first + (i + 2) % 4;
		struct import_vertex *vertex = &primitive->vertices.items[first + i];

		vertex->normal = primitive->vertices.items[other_end].position;
		vertex->uv = quad->vertices.items[i].uv;
		array_for_each(target, &primitive->targets)
			target->normals[first + i] = target->positions[other_end];
	}
	array_for_each(index, &quad->indices)
		array_append(&primitive->indices, first + *index);
}

static void expand_to_strokes(struct primitive *primitive)
{
	const int size = primitive->mode == PRIMITIVE_LINES ? 2 : 1;
	const int count = primitive->indices.count / size * 4;
	g_autofree int *sources = g_new(int, count);
	struct mesh *quad = strokes_create();

	if (primitive->mode == PRIMITIVE_POINTS)
		strokes_add_point(quad, GLMS_VEC3_ZERO);
	else
		strokes_add_path(quad, (vec3s[]){GLMS_VEC3_ZERO, AXIS_X}, 2);
	for (int i = 0; i < count; i++)
		sources[i] = primitive->indices.items[i / 4 * size + (i % 4 < 2 ? 0 : size - 1)];

	copy_vertices(primitive, sources, count);
	primitive->indices.count = 0;
	for (int first = 0; first < count; first += 4)
		shape_stroke(primitive, first, quad);
	resource_unref(quad);
}

/* A skin too large for one palette is split less often if each bone's triangles lie together. */
static void sort_by_bone(struct primitive *primitive)
{
	const int count = primitive->indices.count;
	g_autofree int *unsorted = g_memdup2(primitive->indices.items, sizeof(int) * count);
	g_autofree int *starts = g_new0(int, primitive->skin.count + 1);

	for (int i = 0; i < count; i += 3)
		starts[primitive->vertices.items[unsorted[i]].bones[0] + 1] += 3;
	for (int bone = 1; bone < primitive->skin.count; bone++)
		starts[bone] += starts[bone - 1];
	for (int i = 0; i < count; i++)
		primitive->indices
			.items[starts[primitive->vertices.items[unsorted[i - i % 3]].bones[0]]++] = unsorted[i];
}

void primitive_prepare(struct primitive *primitive, bool keep_order)
{
	array_for_each(vertex, &primitive->vertices)
		normalize_weights(vertex, primitive->skin.count);
	array_append(&primitive->skin, (struct skin_joint){primitive->joint, GLMS_MAT4_IDENTITY_INIT});

	if (primitive->mode != PRIMITIVE_TRIANGLES)
		expand_to_strokes(primitive);
	else if (primitive->has_normals)
		repair_normals(primitive);
	else
		flatten_faces(primitive);

	/* Welding points the indices at one vertex from each set of equal ones. */
	unsigned *indices = (unsigned *)primitive->indices.items;
	if (primitive->targets.count == 0)
		meshopt_generateShadowIndexBuffer(
			indices, indices, primitive->indices.count, primitive->vertices.items,
			primitive->vertices.count, sizeof(struct import_vertex), sizeof(struct import_vertex));
	if (!keep_order && primitive->mode == PRIMITIVE_TRIANGLES)
		meshopt_optimizeVertexCache(indices, indices, primitive->indices.count,
		                            primitive->vertices.count);
	if (primitive->skin.count > MESH_MAX_BONES + 1)
		sort_by_bone(primitive);
}
