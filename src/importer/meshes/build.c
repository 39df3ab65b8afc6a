/* Batches primitives into meshes by material. It adds one triangle at a time, and starts another
 * mesh when the vertices or the bone palette are full. */
#include "geometry/lod.h"
#include "importer/import_scene.h"
#include "math/color.h"

/* Up to this many blended primitives get a mesh each, so that they can be sorted back to front. */
enum { MAX_SORTED_PRIMITIVES = 64 };

/* A primitive's sort key. Primitives may share a mesh if their `batch` is equal. */
struct batch_key {
	uint64_t batch; /* From the top: 29 bits to keep it apart, 32 of material, and 3 of kind. */
	int index;
};

/* Where a vertex, bone or morph went. `index` is valid only in `mesh`, which counts from one. */
struct mesh_slot {
	int mesh, index;
};

/* How the primitives use one of the model's materials. */
struct material_use {
	bool has_variants;
	bool has_alpha;                               /* Some vertex is drawn with an alpha below 1. */
	bool blends;                                  /* It blends, or one of its variants does. */
	const struct texture_mapping *normal_mapping; /* It is NULL if there is no normal map. */
};

struct splitter {
	struct model *model;
	const struct material_use *uses;
	const mat4s *rest; /* Every joint's matrix in the rest pose. */
	struct mesh *mesh;
	ARRAY(bool) is_exact; /* By mesh. An exact one gets no LOD levels. */

	const struct primitive *primitive;
	struct mesh_slot *vertices, *bones, *morphs; /* By vertex, skin joint and morph target. */
};

static void start_mesh(struct splitter *splitter, const struct primitive *primitive)
{
	splitter->mesh = mesh_create();
	splitter->mesh->material = primitive->material;
	splitter->mesh->has_variants = splitter->uses[primitive->material].has_variants;
	splitter->mesh->strokes = primitive->mode != PRIMITIVE_TRIANGLES;
	array_append(&splitter->model->meshes, splitter->mesh);
	array_append(&splitter->is_exact, primitive->is_exact);
}

static bool is_placed(const struct splitter *splitter, struct mesh_slot slot)
{
	return slot.mesh == splitter->model->meshes.count;
}

static struct mesh_slot slot_at(const struct splitter *splitter, int index)
{
	return (struct mesh_slot){splitter->model->meshes.count, index};
}

/* Returns the joint's index in the bone palette, or -1. Another primitive may have added it. */
static int find_bone(struct splitter *splitter, int skin_joint)
{
	const struct skin_joint *wanted = &splitter->primitive->skin.items[skin_joint];
	struct mesh_slot *slot = &splitter->bones[skin_joint];

	for (int i = 0; !is_placed(splitter, *slot) && i < splitter->mesh->bones.count; i++) {
		const struct bone *bone = &splitter->mesh->bones.items[i];
		bool same = bone->joint == wanted->joint;
		for (int column = 0; same && column < 4; column++)
			same = glms_vec4_eqv(bone->inverse_bind.col[column], wanted->inverse_bind.col[column]);
		if (same)
			*slot = slot_at(splitter, i);
	}
	return is_placed(splitter, *slot) ? slot->index : -1;
}

static uint8_t place_bone(struct splitter *splitter, int skin_joint)
{
	const struct skin_joint *joint = &splitter->primitive->skin.items[skin_joint];

	if (find_bone(splitter, skin_joint) < 0) {
		splitter->bones[skin_joint] = slot_at(splitter, splitter->mesh->bones.count);
		array_append(&splitter->mesh->bones, (struct bone){joint->joint, joint->inverse_bind});
	}
	return (uint8_t)splitter->bones[skin_joint].index;
}

static bool has_room_for_bones(struct splitter *splitter, const int *triangle)
{
	int missing[3 * SKIN_WEIGHTS], count = 0;

	if (splitter->mesh->bones.count + COUNT_OF(missing) <= MESH_MAX_BONES)
		return true;
	for (int i = 0; i < COUNT_OF(missing); i++) {
		const int bone = splitter->primitive->vertices.items[triangle[i % 3]].bones[i / 3];
		bool known = find_bone(splitter, bone) >= 0;
		for (int earlier = 0; earlier < count; earlier++)
			known |= missing[earlier] == bone;
		if (!known)
			missing[count++] = bone;
	}
	return splitter->mesh->bones.count + count <= MESH_MAX_BONES;
}

static bool has_room(struct splitter *splitter, const int *triangle)
{
	return splitter->mesh->vertices.count + 3 <= MESH_MAX_VERTICES &&
	       has_room_for_bones(splitter, triangle);
}

static void add_morph_deltas(struct splitter *splitter, int source, int vertex)
{
	for (int i = 0; i < splitter->primitive->targets.count; i++) {
		const struct morph_target *target = &splitter->primitive->targets.items[i];
		const struct morph_delta delta = {
			target->positions[source], target->normals ? target->normals[source] : GLMS_VEC3_ZERO,
			vertex};
		if (glms_vec3_eq(delta.position, 0) && glms_vec3_eq(delta.normal, 0))
			continue;

		if (!is_placed(splitter, splitter->morphs[i])) {
			splitter->morphs[i] = slot_at(splitter, splitter->mesh->morphs.count);
			array_append(&splitter->mesh->morphs, (struct morph){target->channel});
		}
		array_append(&splitter->mesh->morphs.items[splitter->morphs[i].index].deltas, delta);
	}
}

static long to_unorm(float value, int max)
{
	return lroundf(glm_clamp_zo(value) * (float)max);
}

static const struct material *material_of(const struct model *model,
                                          const struct primitive *primitive)
{
	return &model->materials.items[primitive->material];
}

static struct vertex vertex_from(struct splitter *splitter, const struct import_vertex *source)
{
	const struct material *material = material_of(splitter->model, splitter->primitive);
	struct vertex vertex = vertex_plain(source->position, source->normal, source->uv);

	if (material->shading == SHADING_MTOON)
		vertex.params.outline_width = (uint8_t)to_unorm(source->outline_width, UINT8_MAX);
	else
		vertex.params.gloss = (uint8_t)to_unorm(1 - material->roughness, UINT8_MAX);
	vertex.metalness = (uint8_t)to_unorm(material->metalness, UINT8_MAX);
	vertex.second_uv = source->second_uv;
	for (int i = 0; i < 4; i++) {
		vertex.color[i] = (uint16_t)to_unorm(source->color.raw[i], UINT16_MAX);
		vertex.tangent[i] = (int8_t)lroundf(glm_clamp(source->tangent.raw[i], -1, 1) * INT8_MAX);
	}
	for (int i = 0; i < VERTEX_BONES; i++)
		vertex.bones[i] = place_bone(splitter, source->bones[i]);
	for (int i = 1; i < VERTEX_BONES; i++)
		vertex.weights[i - 1] = (uint8_t)to_unorm(source->weights[i], UINT8_MAX);
	return vertex;
}

static uint16_t place_vertex(struct splitter *splitter, int source)
{
	struct mesh_slot *slot = &splitter->vertices[source];

	if (!is_placed(splitter, *slot)) {
		const struct vertex vertex =
			vertex_from(splitter, &splitter->primitive->vertices.items[source]);
		*slot = slot_at(splitter, splitter->mesh->vertices.count);
		array_append(&splitter->mesh->vertices, vertex);
		add_morph_deltas(splitter, source, slot->index);
	}
	return (uint16_t)slot->index;
}

/* A draw call has one winding order, which follows the root. Triangles that are mirrored relative
 * to the root must be reversed. */
static bool is_mirrored(const struct splitter *splitter, const struct skin_joint *bone)
{
	return mat4_mirrors(splitter->rest[bone->joint]) ^ mat4_mirrors(bone->inverse_bind) ^
	       mat4_mirrors(splitter->rest[0]);
}

/* Gives the mesh's newest triangles to the primitive's node and material. */
static void extend_submesh(struct mesh *mesh, const struct primitive *primitive)
{
	const int last = mesh->submeshes.count - 1;

	if (last < 0 || mesh->submeshes.items[last].joint != primitive->joint ||
	    mesh->submeshes.items[last].material != primitive->material)
		array_append(&mesh->submeshes, (struct submesh){primitive->joint, primitive->material});
	mesh->submeshes.items[mesh->submeshes.count - 1].end = mesh->indices.count;
}

static void split(struct splitter *splitter, const struct primitive *primitive)
{
	splitter->primitive = primitive;
	splitter->vertices = g_new0(struct mesh_slot, primitive->vertices.count);
	splitter->bones = g_new0(struct mesh_slot, primitive->skin.count);
	splitter->morphs = g_new0(struct mesh_slot, primitive->targets.count);

	g_autofree bool *mirrors = g_new(bool, primitive->skin.count);
	for (int bone = 0; bone < primitive->skin.count; bone++)
		mirrors[bone] = is_mirrored(splitter, &primitive->skin.items[bone]);

	for (int first = 0; first < primitive->indices.count; first += 3) {
		const int *triangle = &primitive->indices.items[first];
		const bool mirrored = mirrors[primitive->vertices.items[*triangle].bones[0]];

		if (!splitter->mesh || !has_room(splitter, triangle))
			start_mesh(splitter, primitive);
		for (int i = 0; i < 3; i++) {
			const uint16_t index = place_vertex(splitter, triangle[mirrored ? 2 - i : i]);
			array_append(&splitter->mesh->indices, index);
		}
		extend_submesh(splitter->mesh, primitive);
	}
	g_free(splitter->vertices);
	g_free(splitter->bones);
	g_free(splitter->morphs);
}

static int compare_keys(const void *a, const void *b)
{
	const struct batch_key *first = a, *second = b;
	return (first->batch > second->batch) - (first->batch < second->batch)
	           ?: first->index - second->index;
}

/* Multiplies each material's colour into its vertices, unless a variant may replace it. */
static void bake_colors(struct import_scene *imported, struct material_use *uses)
{
	array_for_each(variant, &imported->model->variants)
		array_for_each(swap, &variant->swaps)
			uses[swap->from].has_variants = true;

	array_for_each(primitive, &imported->primitives) {
		const struct material *material = material_of(imported->model, primitive);
		const vec4s color = glms_vec4(color_to_linear(material->color), material->opacity);
		struct material_use *use = &uses[primitive->material];

		array_for_each(vertex, &primitive->vertices) {
			use->has_alpha |= vertex->color.w * color.w < 1;
			if (!use->has_variants)
				vertex->color = glms_vec4_mul(vertex->color, color);
		}
	}
}

/* Exporters often mark opaque materials as blended. Those are made opaque here, because they are
 * better drawn with depth writes. */
static void find_blending(struct model *model, struct material_use *uses)
{
	array_for_each(variant, &model->variants)
		array_for_each(swap, &variant->swaps)
			uses[swap->to].has_alpha |=
				uses[swap->from].has_alpha || model->materials.items[swap->to].opacity < 1;

	for (int i = 0; i < model->materials.count; i++) {
		struct material *material = &model->materials.items[i];
		if (material->alpha == ALPHA_BLEND && !uses[i].has_alpha &&
		    !material_has_texture_alpha(material))
			material->alpha = ALPHA_OPAQUE;
		uses[i].blends = material->alpha == ALPHA_BLEND;
	}
	array_for_each(variant, &model->variants)
		array_for_each(swap, &variant->swaps)
			uses[swap->from].blends |= uses[swap->to].blends;
}

/* A vertex has one tangent, which follows the first normal map among its material's variants. */
static void find_normal_mappings(const struct model *model, struct material_use *uses)
{
	for (int i = 0; i < model->materials.count; i++) {
		const struct material *material = &model->materials.items[i];
		const enum texture_slot slot =
			material->textures[SLOT_NORMAL] ? SLOT_NORMAL : SLOT_CLEARCOAT_NORMAL;
		uses[i].normal_mapping = material->textures[slot] ? &material->mappings[slot] : NULL;
	}
	array_for_each(variant, &model->variants)
		array_for_each(swap, &variant->swaps)
			if (!uses[swap->from].normal_mapping)
				uses[swap->from].normal_mapping = uses[swap->to].normal_mapping;
}

/* Returns a number for each material, which those that can share a draw call have in common. The
 * caller frees the numbers. */
static int *group_materials(const struct model *model, const struct material_use *uses)
{
	g_autoptr(GTree) firsts = g_tree_new(materials_batch_order);
	int *groups = g_new(int, model->materials.count + 1);

	for (int i = 0; i < model->materials.count; i++) {
		struct material *own = &model->materials.items[i];
		const struct material *first = uses[i].has_variants ? own : g_tree_lookup(firsts, own);
		if (!first)
			g_tree_insert(firsts, own, own);
		groups[i] = first ? (int)(first - model->materials.items) : i;
	}
	return groups;
}

/* Primitives with morphs are batched separately, so that a smile does not upload the whole body. */
static struct batch_key *sorted_keys(const struct import_scene *imported,
                                     const struct material_use *uses)
{
	struct batch_key *keys = g_new(struct batch_key, imported->primitives.count + 1);
	g_autofree int *groups = group_materials(imported->model, uses);
	int blended = 0;

	array_for_each(primitive, &imported->primitives)
		blended += uses[primitive->material].blends;
	for (int i = 0; i < imported->primitives.count; i++) {
		const struct primitive *primitive = &imported->primitives.items[i];
		const bool apart = uses[primitive->material].blends && blended <= MAX_SORTED_PRIMITIVES;
		const unsigned kind = primitive->is_exact << 2 |
		                      (primitive->mode != PRIMITIVE_TRIANGLES) << 1 |
		                      (primitive->targets.count > 0);
		keys[i] = (struct batch_key){
			(apart ? 1ULL + i : 0) << 35 | (uint64_t)groups[primitive->material] << 3 | kind, i};
	}
	qsort(keys, imported->primitives.count, sizeof(*keys), compare_keys);
	return keys;
}

static void add_levels(const struct splitter *splitter)
{
	const struct model *model = splitter->model;
	g_autofree struct clearance *clearances = model_find_clearances(model, splitter->rest);
	const struct clearance *own = clearances;

	for (int i = 0; i < splitter->is_exact.count; i++) {
		if (!splitter->is_exact.items[i])
			mesh_add_levels_within(model->meshes.items[i], own);
		own += model->meshes.items[i]->vertices.count;
	}
}

void import_scene_build_meshes(struct import_scene *imported)
{
	struct model *model = imported->model;
	g_autofree mat4s *rest = g_new(mat4s, model->joints.count);
	g_autofree struct material_use *uses = g_new0(struct material_use, model->materials.count + 1);
	struct splitter splitter = {model, uses, rest};

	chain_resolve(model->rest.items, model->parents.items, model->joints.count, rest);
	bake_colors(imported, uses);
	find_blending(model, uses);
	find_normal_mappings(model, uses);

	g_autofree struct batch_key *keys = sorted_keys(imported, uses);
	for (int i = 0; i < imported->primitives.count; i++) {
		struct primitive *primitive = &imported->primitives.items[keys[i].index];
		const struct material_use *use = &uses[primitive->material];
		if (i > 0 && keys[i].batch != keys[i - 1].batch)
			splitter.mesh = NULL;
		primitive_prepare(primitive, use->normal_mapping, use->blends);
		split(&splitter, primitive);
		primitive_finish(primitive); /* The next one, and the levels, can reuse its memory. */
		*primitive = (struct primitive){0};
	}
	array_for_each(mesh, &model->meshes)
		mesh_analyze(*mesh);
	add_levels(&splitter);
	g_free(splitter.is_exact.items);
}
