/* Prepares one normalized primitive to be split into meshes: it sorts skin weights, fills in
 * normals and tangents, welds vertices and optimizes for the vertex cache. */
#include <meshoptimizer.h>
#include <string.h>

#include "geometry/strokes.h"
#include "geometry/tangents.h"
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

/* Replaces the vertices, and their morphs' deltas, with copies of those in `sources`. */
static void copy_vertices(struct primitive *primitive, const int *sources, int count)
{
	primitive->vertices.items =
		gather(primitive->vertices.items, sizeof(struct import_vertex), sources, count);
	primitive->vertices.count = primitive->vertices.capacity = count;
	array_for_each(target, &primitive->targets) {
		target->positions = gather(target->positions, sizeof(vec3s), sources, count);
		target->normals = gather(target->normals, sizeof(vec3s), sources, count);
	}
}

static void zero_normal_deltas(struct primitive *primitive)
{
	array_for_each(target, &primitive->targets) {
		g_free(target->normals);
		target->normals = g_new0(vec3s, primitive->vertices.count);
	}
}

/* Gives each index a vertex of its own, and zeroes the morphs' normal deltas. */
static void unshare_vertices(struct primitive *primitive)
{
	copy_vertices(primitive, primitive->indices.items, primitive->indices.count);
	zero_normal_deltas(primitive);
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

	unshare_vertices(primitive);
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

/* Welding points the indices at one vertex from each set of equal ones. */
static void weld(struct primitive *primitive)
{
	unsigned *indices = (unsigned *)primitive->indices.items;

	if (primitive->targets.count == 0)
		meshopt_generateShadowIndexBuffer(
			indices, indices, primitive->indices.count, primitive->vertices.items,
			primitive->vertices.count, sizeof(struct import_vertex), sizeof(struct import_vertex));
}

static bool shares_of_triangle(const struct primitive *primitive, const int *triangle,
                               const struct texture_mapping *mapping, vec4s *shares)
{
	struct tangent_corner corners[3];

	for (int i = 0; i < 3; i++) {
		const struct import_vertex *vertex = &primitive->vertices.items[triangle[i]];
		corners[i] = (struct tangent_corner){
			vertex->position, vertex->normal,
			mapping_transform(mapping, mapping->uv_set ? vertex->second_uv : vertex->uv)};
	}
	return tangent_shares(corners, shares);
}

/* Returns each vertex's sum of shares, or NULL if no triangle has UVs. With `split`, a second sum
 * follows for each, of the corners beyond a mirrored seam, whose indices now point to it. */
static vec4s *sum_tangents(struct primitive *primitive, const struct texture_mapping *mapping,
                           bool split)
{
	const int count = primitive->vertices.count;
	vec4s *sums = NULL, shares[3];

	for (int first = 0; first < primitive->indices.count; first += 3) {
		int *triangle = &primitive->indices.items[first];
		if (!shares_of_triangle(primitive, triangle, mapping, shares))
			continue;

		sums = sums ?: g_new0(vec4s, split ? 2 * count : count);
		for (int i = 0; i < 3; i++) {
			if (primitive->vertices.items[triangle[i]].tangent.w == 0 &&
			    !tangent_add_share(&sums[triangle[i]], shares[i]) && split) {
				triangle[i] += count;
				tangent_add_share(&sums[triangle[i]], shares[i]);
			}
		}
	}
	return sums;
}

/* Adds a vertex for each second sum that is in use, and moves the sum to that vertex's index. */
static void split_mirrored_seams(struct primitive *primitive, vec4s *sums)
{
	const int count = primitive->vertices.count;
	g_autofree int *sources = g_new(int, 2 * count), *twins = g_new(int, count);
	int total = count;

	for (int i = 0; i < count; i++) {
		sources[i] = i;
		twins[i] = total;
		if (sums[count + i].w != 0) {
			sums[total] = sums[count + i];
			sources[total++] = i;
		}
	}
	array_for_each(index, &primitive->indices)
		if (*index >= count)
			*index = twins[*index - count];
	if (total > count)
		copy_vertices(primitive, sources, total);
}

static bool has_all_tangents(const struct primitive *primitive)
{
	array_for_each(index, &primitive->indices)
		if (primitive->vertices.items[*index].tangent.w == 0)
			return false;
	return true;
}

static void generate_tangents(struct primitive *primitive, const struct texture_mapping *mapping)
{
	vec4s *sums = sum_tangents(primitive, mapping ?: &default_mapping, mapping);
	if (!sums)
		return;

	if (mapping)
		split_mirrored_seams(primitive, sums);
	array_for_each(index, &primitive->indices) {
		struct import_vertex *vertex = &primitive->vertices.items[*index];
		if (vertex->tangent.w == 0)
			vertex->tangent = tangent_from_sum(sums[*index], vertex->normal);
	}
	g_free(sums);
}

static void complete_vertices(struct primitive *primitive,
                              const struct texture_mapping *normal_mapping)
{
	if (primitive->has_normals)
		repair_normals(primitive);
	else
		flatten_faces(primitive);
	weld(primitive);
	if (!has_all_tangents(primitive))
		generate_tangents(primitive, normal_mapping);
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
	zero_normal_deltas(primitive);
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

void primitive_prepare(struct primitive *primitive, const struct texture_mapping *normal_mapping,
                       bool keep_order)
{
	array_for_each(vertex, &primitive->vertices)
		normalize_weights(vertex, primitive->skin.count);
	array_append(&primitive->skin, (struct skin_joint){primitive->joint, GLMS_MAT4_IDENTITY_INIT});

	if (primitive->mode == PRIMITIVE_TRIANGLES) {
		complete_vertices(primitive, normal_mapping);
	} else {
		expand_to_strokes(primitive);
		weld(primitive);
	}

	unsigned *indices = (unsigned *)primitive->indices.items;
	if (!keep_order && primitive->mode == PRIMITIVE_TRIANGLES)
		meshopt_optimizeVertexCache(indices, indices, primitive->indices.count,
		                            primitive->vertices.count);
	if (primitive->skin.count > MESH_MAX_BONES + 1)
		sort_by_bone(primitive);
}
