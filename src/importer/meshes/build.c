/* Pours primitives into meshes, triangle by triangle, and starts another mesh when one is full. */
#include "importer/meshes/prepare.h"
#include "scene/detail.h"

/* So many see-through primitives get a mesh each, to be drawn from far to near. */
enum { MOST_SORTED_APART = 64 };

/* Primitives may share a mesh if all but `index` is equal. */
struct part {
	int apart, coating, strokes, morphs, exact;
	int index;
};

/* Where something of the primitive went. It holds only for that mesh, counted from one. */
struct slot {
	int mesh, index;
};

struct pourer {
	struct model *model;
	const mat4s *rest; /* every joint's matrix */
	struct mesh *mesh;
	ARRAY(struct mesh *) simplifiable; /* borrowed from the model */

	const struct primitive *primitive;
	struct slot *vertices, *bones, *morphs; /* by corner, skin joint and target */
};

static void start_mesh(struct pourer *pourer, const struct primitive *primitive)
{
	pourer->mesh = mesh_create();
	pourer->mesh->coating = primitive->coating;
	pourer->mesh->strokes = primitive->mode != PRIMITIVE_TRIANGLES;
	array_append(&pourer->model->meshes, pourer->mesh);
	if (!primitive->is_exact)
		array_append(&pourer->simplifiable, pourer->mesh);
}

static bool is_placed(const struct pourer *pourer, struct slot slot)
{
	return slot.mesh == pourer->model->meshes.count;
}

static struct slot slot_at(const struct pourer *pourer, int index)
{
	return (struct slot){pourer->model->meshes.count, index};
}

/* Returns -1 if the palette lacks it. Another primitive may have brought it. */
static int find_bone(struct pourer *pourer, int skin_joint)
{
	const struct skin_joint *wanted = &pourer->primitive->skin.items[skin_joint];
	struct slot *slot = &pourer->bones[skin_joint];

	for (int i = 0; !is_placed(pourer, *slot) && i < pourer->mesh->bones.count; i++) {
		const struct bone *bone = &pourer->mesh->bones.items[i];
		bool same = bone->joint == wanted->joint;
		for (int column = 0; same && column < 4; column++)
			same = glms_vec4_eqv(bone->inverse_bind.col[column], wanted->inverse_bind.col[column]);
		if (same)
			*slot = slot_at(pourer, i);
	}
	return is_placed(pourer, *slot) ? slot->index : -1;
}

static uint8_t place_bone(struct pourer *pourer, int skin_joint)
{
	const struct skin_joint *joint = &pourer->primitive->skin.items[skin_joint];

	if (find_bone(pourer, skin_joint) < 0) {
		pourer->bones[skin_joint] = slot_at(pourer, pourer->mesh->bones.count);
		array_append(&pourer->mesh->bones, (struct bone){joint->joint, joint->inverse_bind});
	}
	return (uint8_t)pourer->bones[skin_joint].index;
}

static bool has_room(struct pourer *pourer, const int *triangle)
{
	int missing[3 * SKIN_WEIGHTS], count = 0;

	for (int i = 0; i < COUNT_OF(missing); i++) {
		const int bone = pourer->primitive->corners.items[triangle[i % 3]].bones[i / 3];
		bool known = find_bone(pourer, bone) >= 0;
		for (int earlier = 0; earlier < count; earlier++)
			known |= missing[earlier] == bone;
		if (!known)
			missing[count++] = bone;
	}
	return pourer->mesh->bones.count + count <= MESH_MAX_BONES &&
	       pourer->mesh->vertices.count + 3 <= MESH_MAX_VERTICES;
}

static void displace(struct pourer *pourer, int corner, int vertex)
{
	for (int i = 0; i < pourer->primitive->targets.count; i++) {
		const struct target *target = &pourer->primitive->targets.items[i];
		const struct displacement displacement = {
			target->positions[corner], target->normals ? target->normals[corner] : GLMS_VEC3_ZERO,
			vertex};
		if (glms_vec3_eq(displacement.position, 0) && glms_vec3_eq(displacement.normal, 0))
			continue;

		if (!is_placed(pourer, pourer->morphs[i])) {
			pourer->morphs[i] = slot_at(pourer, pourer->mesh->morphs.count);
			array_append(&pourer->mesh->morphs, (struct morph){target->joint});
		}
		array_append(&pourer->mesh->morphs.items[pourer->morphs[i].index].displacements,
		             displacement);
	}
}

static long fraction_of(float share, int whole)
{
	return lroundf(fminf(fmaxf(share, 0), 1) * (float)whole);
}

static enum alpha_mode alpha_of(const struct model *model, const struct primitive *primitive)
{
	return model->coatings.items[primitive->coating].alpha;
}

static struct vertex vertex_from(struct pourer *pourer, const struct corner *corner)
{
	const bool opaque = alpha_of(pourer->model, pourer->primitive) == ALPHA_OPAQUE;
	struct vertex vertex = vertex_plain(corner->position, corner->normal, corner->uv);

	vertex.finish.gloss = (uint8_t)fraction_of(pourer->primitive->gloss, UINT8_MAX);
	for (int i = 0; i < (opaque ? 3 : 4); i++)
		vertex.color[i] = (uint16_t)fraction_of(corner->color.raw[i], UINT16_MAX);
	for (int i = 0; i < VERTEX_BONES; i++)
		vertex.bones[i] = place_bone(pourer, corner->bones[i]);
	for (int i = 1; i < VERTEX_BONES; i++)
		vertex.weights[i - 1] = (uint8_t)fraction_of(corner->weights[i], UINT8_MAX);
	return vertex;
}

static uint16_t place_corner(struct pourer *pourer, int corner)
{
	struct slot *slot = &pourer->vertices[corner];

	if (!is_placed(pourer, *slot)) {
		const struct vertex vertex = vertex_from(pourer, &pourer->primitive->corners.items[corner]);
		*slot = slot_at(pourer, pourer->mesh->vertices.count);
		array_append(&pourer->mesh->vertices, vertex);
		displace(pourer, corner, slot->index);
	}
	return (uint16_t)slot->index;
}

/* A draw call has one winding, which goes by the root. A part mirrored against that is rewound. */
static bool is_mirrored(const struct pourer *pourer, int corner)
{
	const struct primitive *primitive = pourer->primitive;
	const struct skin_joint *bone =
		&primitive->skin.items[primitive->corners.items[corner].bones[0]];

	return mat4_mirrors(pourer->rest[bone->joint]) ^ mat4_mirrors(bone->inverse_bind) ^
	       mat4_mirrors(pourer->rest[0]);
}

static void pour(struct pourer *pourer, const struct primitive *primitive)
{
	pourer->primitive = primitive;
	pourer->vertices = g_new0(struct slot, primitive->corners.count);
	pourer->bones = g_new0(struct slot, primitive->skin.count);
	pourer->morphs = g_new0(struct slot, primitive->targets.count);

	for (int first = 0; first < primitive->indices.count; first += 3) {
		const int *triangle = &primitive->indices.items[first];
		const bool mirrored = is_mirrored(pourer, *triangle);

		if (!pourer->mesh || !has_room(pourer, triangle))
			start_mesh(pourer, primitive);
		for (int i = 0; i < 3; i++) {
			const uint16_t index = place_corner(pourer, triangle[mirrored ? 2 - i : i]);
			array_append(&pourer->mesh->indices, index);
		}
	}
	g_free(pourer->vertices);
	g_free(pourer->bones);
	g_free(pourer->morphs);
}

static int compare_kinds(const struct part *a, const struct part *b)
{
	if (a->apart != b->apart)
		return a->apart - b->apart;
	if (a->coating != b->coating)
		return a->coating - b->coating;
	if (a->exact != b->exact)
		return a->exact - b->exact;
	return a->strokes != b->strokes ? a->strokes - b->strokes : a->morphs - b->morphs;
}

static int compare_parts(const void *a, const void *b)
{
	const struct part *first = a, *second = b;
	return compare_kinds(first, second) ?: first->index - second->index;
}

/* Exporters mark much as blended that hides all behind it, and so is best drawn with depth. */
static void settle_alpha_modes(struct sketch *sketch)
{
	g_autofree bool *faint = g_new0(bool, sketch->model->coatings.count + 1);

	array_for_each(primitive, &sketch->primitives)
		array_for_each(corner, &primitive->corners)
			if (alpha_of(sketch->model, primitive) == ALPHA_BLEND && corner->color.w < 1)
				faint[primitive->coating] = true;
	for (int i = 0; i < sketch->model->coatings.count; i++) {
		struct coating *coating = &sketch->model->coatings.items[i];
		if (coating->alpha == ALPHA_BLEND && !faint[i] &&
		    !(coating->texture && coating->texture->has_alpha))
			coating->alpha = ALPHA_OPAQUE;
	}
}

/* What has morphs keeps to itself, so that a smile does not send the whole body to the GPU. */
static struct part *sorted_parts(const struct sketch *sketch)
{
	struct part *parts = g_new(struct part, sketch->primitives.count + 1);
	int blended = 0;

	array_for_each(primitive, &sketch->primitives)
		blended += alpha_of(sketch->model, primitive) == ALPHA_BLEND;
	for (int i = 0; i < sketch->primitives.count; i++) {
		const struct primitive *primitive = &sketch->primitives.items[i];
		const bool apart =
			alpha_of(sketch->model, primitive) == ALPHA_BLEND && blended <= MOST_SORTED_APART;
		parts[i] = (struct part){apart ? 1 + i : 0,
		                         primitive->coating,
		                         primitive->mode != PRIMITIVE_TRIANGLES,
		                         primitive->targets.count > 0,
		                         primitive->is_exact,
		                         i};
	}
	qsort(parts, sketch->primitives.count, sizeof(*parts), compare_parts);
	return parts;
}

void sketch_build_meshes(struct sketch *sketch)
{
	struct model *model = sketch->model;
	g_autofree mat4s *rest = g_new(mat4s, model->joints.count);
	struct pourer pourer = {model, rest};

	chain_resolve(model->rest.items, model->parents.items, model->joints.count, rest);
	settle_alpha_modes(sketch);

	g_autofree struct part *parts = sorted_parts(sketch);
	for (int i = 0; i < sketch->primitives.count; i++) {
		struct primitive *primitive = &sketch->primitives.items[parts[i].index];
		if (i > 0 && compare_kinds(&parts[i - 1], &parts[i]) != 0)
			pourer.mesh = NULL;
		primitive_prepare(primitive, alpha_of(model, primitive) == ALPHA_BLEND);
		pour(&pourer, primitive);
	}
	array_for_each(mesh, &model->meshes)
		mesh_seal(*mesh);
	array_for_each(mesh, &pourer.simplifiable)
		mesh_add_levels(*mesh);
	g_free(pourer.simplifiable.items);
}
