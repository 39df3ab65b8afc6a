/* Converts glTF meshes, with their skins and morph targets, into an import scene's primitives. */
#include <string.h>

#include "importer/derived_texture.h"
#include "importer/gltf/buffer.h"
#include "importer/gltf/material.h"

enum mode { POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN };

/* One primitive being read. Several may share their vertices, so each copies only those it uses. */
struct primitive_reader {
	struct gltf *gltf;
	json_object *json;
	int vertex_count;
	ARRAY(int) sources; /* The file's index of each output vertex. */
	struct primitive out;
};

static json_object *attribute_of_set(const struct primitive_reader *reading, const char *name,
                                     int set)
{
	g_autofree char *key = g_strdup_printf("%s_%d", name, set);
	return json_member(json_member(reading->json, "attributes"), key);
}

static struct rows vertex_rows(const struct primitive_reader *reading, json_object *index,
                               int width)
{
	const struct rows rows = gltf_rows(reading->gltf, index, width);
	return gltf_expect_rows(reading->gltf, index, rows, reading->vertex_count);
}

/* Returns how many indices `count` vertices need as a plain list of points, lines or triangles. */
static int listed_count(enum mode mode, int count)
{
	switch (mode) {
	case POINTS:
		return count;
	case LINES:
		return count - count % 2;
	case LINE_LOOP:
		return count > 1 ? 2 * count : 0;
	case LINE_STRIP:
		return 2 * (count - 1);
	case TRIANGLES:
		return count - count % 3;
	default:
		return 3 * (count - 2);
	}
}

/* Returns which of the `count` vertices belongs at position `i` of that plain list. */
static int listed_source(enum mode mode, int count, int i)
{
	const int triangle = i / 3, corner = i % 3;

	switch (mode) {
	case LINE_LOOP:
	case LINE_STRIP:
		return (i + 1) / 2 % count;
	case TRIANGLE_STRIP:
		return triangle + (triangle % 2 ? 2 - corner : corner);
	case TRIANGLE_FAN:
		return corner ? triangle + corner : 0;
	default:
		return i;
	}
}

static void read_indices(struct primitive_reader *reading)
{
	struct gltf *gltf = reading->gltf;
	json_object *index = json_member(reading->json, "indices");
	const struct rows indices = gltf_rows(gltf, index, 1);
	const int count = index ? indices.count : reading->vertex_count;
	const enum mode mode = gltf_integer(gltf, json_member(reading->json, "mode"), TRIANGLES);
	g_autofree int *remap = g_new0(int, reading->vertex_count); /* Output index + 1, or 0. */

	if (mode > TRIANGLE_FAN)
		gltf_fail(gltf, reading->json, "glTF has no mode %u", mode);
	if (mode != POINTS)
		reading->out.mode = mode < TRIANGLES ? PRIMITIVE_LINES : PRIMITIVE_TRIANGLES;

	for (int i = 0; i < listed_count(mode, count) && !gltf->failed; i++) {
		const int source = listed_source(mode, count, i);
		if (index && !is_index_below(indices.numbers[source], reading->vertex_count)) {
			gltf_fail(gltf, index, "there is no vertex %.0f among %d", indices.numbers[source],
			          reading->vertex_count);
			return;
		}
		const int vertex = index ? (int)indices.numbers[source] : source;
		if (!remap[vertex]) {
			array_append(&reading->sources, vertex);
			remap[vertex] = reading->sources.count;
		}
		array_append(&reading->out.indices, remap[vertex] - 1);
	}
}

static void read_vertices(struct primitive_reader *reading, struct rows positions,
                          const struct gltf_material *material)
{
	json_object *attributes = json_member(reading->json, "attributes");
	const struct rows normals = vertex_rows(reading, json_member(attributes, "NORMAL"), 3);
	const struct rows tangents = vertex_rows(
		reading,
		normals.count && material->uses_tangents ? json_member(attributes, "TANGENT") : NULL, 4);
	json_object *color =
		material->uses_vertex_colors ? attribute_of_set(reading, "COLOR", 0) : NULL;
	const int color_width = gltf_rows_of_any_width(reading->gltf, color).width == 3 ? 3 : 4;
	const struct rows colors = vertex_rows(reading, color, color_width);
	const int channels = material->uses_vertex_alpha ? 4 : 3;

	reading->out.has_normals = normals.count > 0;
	array_reserve(&reading->out.vertices, reading->sources.count);
	array_for_each(source, &reading->sources) {
		struct import_vertex vertex = {.position = rows_vec3(positions, *source),
		                               .color = GLMS_VEC4_ONE_INIT,
		                               .outline_width = 1};
		if (normals.count)
			vertex.normal = rows_vec3(normals, *source);
		if (tangents.count)
			memcpy(&vertex.tangent, rows_at(tangents, *source), sizeof(vertex.tangent));
		for (int i = 0; i < MIN(colors.width, channels); i++)
			vertex.color.raw[i] *= rows_at(colors, *source)[i];
		array_append(&reading->out.vertices, vertex);
	}
}

static struct rows uv_rows(const struct primitive_reader *reading,
                           const struct texture_mapping *mapping)
{
	return vertex_rows(reading, attribute_of_set(reading, "TEXCOORD", (int)mapping->uv_set), 2);
}

/* Returns an output vertex's UV, with its origin moved to the bottom left and then transformed. */
static vec2s mapped_uv(const struct primitive_reader *reading, struct rows uvs, int out,
                       const struct texture_mapping *mapping)
{
	const float *uv = rows_at(uvs, reading->sources.items[out]);
	return mapping_transform(mapping, (vec2s){{uv[0], 1 - uv[1]}});
}

static void read_uvs(struct primitive_reader *reading, const struct uv_sources *sources)
{
	for (int set = 0; set < sources->count; set++) {
		const struct rows uvs = uv_rows(reading, &sources->sets[set]);
		for (int out = 0; uvs.count && out < reading->sources.count; out++)
			*import_vertex_uv(&reading->out.vertices.items[out], set) =
				mapped_uv(reading, uvs, out, &sources->sets[set]);
	}
}

static void read_outline_widths(struct primitive_reader *reading, const struct outline_map *map)
{
	const struct rows uvs = uv_rows(reading, &map->mapping);

	input_use_as_data(reading->gltf->input, map->texture);
	for (int out = 0; uvs.count && out < reading->sources.count; out++)
		reading->out.vertices.items[out].outline_width =
			texture_sample(map->texture, &map->mapping.sampler,
		                   mapped_uv(reading, uvs, out, &map->mapping), map->channel);
}

static void read_skin(struct primitive_reader *reading, json_object *skin)
{
	struct gltf *gltf = reading->gltf;
	json_object *joints = gltf_require(gltf, skin, "joints");
	json_object *index = json_member(skin, "inverseBindMatrices");
	const struct rows matrices = gltf_rows(gltf, index, 16);
	const int count = gltf_count(gltf, joints);

	if (index && matrices.count < count)
		gltf_expect_rows(gltf, index, matrices, count);
	for (int i = 0; i < count && !gltf->failed; i++) {
		const struct gltf_node *node = gltf_follow_node(gltf, gltf_at(joints, i));
		if (!node) {
			gltf_fail(gltf, joints, "joint %d is not in the scene", i);
			return;
		}
		struct skin_joint joint = {node->joint, GLMS_MAT4_IDENTITY_INIT};
		if (index)
			memcpy(&joint.inverse_bind, rows_at(matrices, i), sizeof(joint.inverse_bind));
		array_append(&reading->out.skin, joint);
	}
}

/* Reads one set of four skin weights. Returns whether the file has that set. */
static bool read_weights(struct primitive_reader *reading, int set)
{
	json_object *index = attribute_of_set(reading, "JOINTS", set);
	const struct rows bones = vertex_rows(reading, index, 4);
	const struct rows weights = vertex_rows(reading, attribute_of_set(reading, "WEIGHTS", set), 4);
	if (!bones.count || !weights.count)
		return false;

	for (int out = 0; out < reading->sources.count; out++) {
		const int vertex = reading->sources.items[out];
		for (int i = 0; i < 4; i++) {
			const float bone = rows_at(bones, vertex)[i], weight = rows_at(weights, vertex)[i];
			if (is_index_below(bone, reading->out.skin.count))
				import_vertex_add_weight(&reading->out.vertices.items[out], (int)bone, weight);
			else if (weight > 0)
				return gltf_fail(reading->gltf, index, "there is no joint %.0f among the skin's %d",
				                 bone, reading->out.skin.count);
		}
	}
	return true;
}

/* Returns a morph delta for each output vertex. The caller frees the array. */
static vec3s *read_deltas(const struct primitive_reader *reading, json_object *index, bool *any)
{
	const struct rows rows = vertex_rows(reading, index, 3);
	vec3s *deltas = g_new0(vec3s, reading->sources.count);

	for (int out = 0; rows.count && out < reading->sources.count; out++) {
		deltas[out] = rows_vec3(rows, reading->sources.items[out]);
		*any |= !glms_vec3_eq(deltas[out], 0);
	}
	gltf_forget_sparse_rows(reading->gltf, index); /* A face may have hundreds of morphs. */
	return deltas;
}

/* Every primitive of a mesh lists all its morph targets, though most targets move only one. */
static void read_target(struct primitive_reader *reading, json_object *json, int channel)
{
	bool moves = false, changes_normals = false;
	json_object *normal = reading->out.has_normals ? json_member(json, "NORMAL") : NULL;
	g_autofree vec3s *positions = read_deltas(reading, json_member(json, "POSITION"), &moves);
	g_autofree vec3s *normals = read_deltas(reading, normal, &changes_normals);

	if (moves || changes_normals)
		array_append(&reading->out.targets,
		             (struct morph_target){channel, g_steal_pointer(&positions),
		                                   changes_normals ? g_steal_pointer(&normals) : NULL});
}

static void read_deformations(struct primitive_reader *reading, const struct gltf_node *node)
{
	struct gltf *gltf = reading->gltf;
	json_object *skin = gltf_follow(gltf, json_member(node->json, "skin"), "skins");
	json_object *targets = json_member(reading->json, "targets");

	if (skin && attribute_of_set(reading, "JOINTS", 0)) {
		read_skin(reading, skin);
		for (int set = 0; read_weights(reading, set); set++)
			continue;
	}
	for (int i = 0; i < gltf_count(gltf, targets); i++)
		read_target(reading, gltf_at(targets, i), node->first_morph + i);
}

static void read_primitive(struct gltf *gltf, const struct gltf_node *node, json_object *json)
{
	json_object *attributes = gltf_require(gltf, json, "attributes");
	const struct rows positions = gltf_rows(gltf, json_member(attributes, "POSITION"), 3);
	if (!positions.count)
		return;

	const struct gltf_material *material = gltf_get_material(gltf, json_member(json, "material"));
	struct primitive_reader reading = {gltf, json, positions.count,
	                                   .out = {.joint = node->joint, .material = material->index}};
	read_indices(&reading);
	read_vertices(&reading, positions, material);
	read_uvs(&reading, &material->uvs);
	if (material->outline_map.texture)
		read_outline_widths(&reading, &material->outline_map);
	read_deformations(&reading, node);
	g_free(reading.sources.items);
	array_append(&gltf->imported->primitives, reading.out);
}

/* A file of clips may have a skin and no mesh for it. Its joints need not all be in the scene. */
static void read_bind_pose(struct gltf *gltf, json_object *skin)
{
	json_object *joints = json_member(skin, "joints");
	const struct rows matrices = gltf_rows(gltf, json_member(skin, "inverseBindMatrices"), 16);
	ARRAY(struct skin_joint) bones = {0};

	for (int i = 0; i < MIN(matrices.count, gltf_count(gltf, joints)) && !gltf->failed; i++) {
		const struct gltf_node *node = gltf_follow_node(gltf, gltf_at(joints, i));
		struct skin_joint bone = {node ? node->joint : NO_JOINT};

		memcpy(&bone.inverse_bind, rows_at(matrices, i), sizeof(bone.inverse_bind));
		if (node)
			array_append(&bones, bone);
	}
	import_scene_add_bind_pose(gltf->imported, bones.items, bones.count);
	g_free(bones.items);
}

void gltf_read_meshes(struct gltf *gltf)
{
	json_object *skins = json_member(gltf->root, "skins");

	for (int i = 0; i < gltf_count(gltf, skins) && !gltf->failed; i++)
		read_bind_pose(gltf, gltf_at(skins, i));
	array_for_each(node, &gltf->nodes) {
		json_object *primitives = node->mesh ? gltf_require(gltf, node->mesh, "primitives") : NULL;
		for (int i = 0; i < gltf_count(gltf, primitives) && !gltf->failed; i++)
			read_primitive(gltf, node, gltf_at(primitives, i));
	}
}
