#include "importer/import_scene.h"

#include "base/text.h"
#include "load/validate_model.h"

void import_vertex_add_weight(struct import_vertex *vertex, int bone, float weight)
{
	int least = 0;
	for (int i = 1; i < SKIN_WEIGHTS; i++)
		least = vertex->weights[i] < vertex->weights[least] ? i : least;
	if (weight > vertex->weights[least]) {
		vertex->bones[least] = bone;
		vertex->weights[least] = weight;
	}
}

int import_scene_copy_material(struct import_scene *imported, struct material material)
{
	material.name = g_strdup(material.name);
	material.mappings = g_memdup2(material.mappings, TEXTURE_SLOTS * sizeof(*material.mappings));
	for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS; slot++)
		resource_ref(material.textures[slot]);
	array_append(&imported->model->materials, material);
	return imported->model->materials.count - 1;
}

/* Returns a name that a config can spell, or NULL if nothing is left of it. */
static char *clean_name(const char *given)
{
	g_autofree char *name = g_strndup(given ?: "", LIMIT_NAME_BYTES);

	text_make_printable(name);
	return *g_strstrip(name) ? g_steal_pointer(&name) : NULL;
}

struct material *import_scene_add_material(struct import_scene *imported, const char *name)
{
	struct material material = material_default();

	material.name = clean_name(name);
	material.roughness = 0.7f;
	material.mappings = g_new(struct texture_mapping, TEXTURE_SLOTS);
	for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS; slot++)
		material.mappings[slot] = default_mapping;
	array_append(&imported->model->materials, material);
	return &imported->model->materials.items[imported->model->materials.count - 1];
}

void import_scene_add_variant(struct import_scene *imported, const char *name)
{
	struct model *model = imported->model;
	char *own = clean_name(name) ?: g_strdup_printf("%d", model->variants.count);

	array_append(&model->variants, (struct material_variant){own});
}

/* Returns the matrix from a skin's mesh to the first skin's, by a joint that has a bind pose
 * already. Where there is none, the frames are taken to be the same, unless this one is mirrored.
 */
static mat4s to_first_skin(const struct joint *joints, const struct skin_joint *skin, int count)
{
	for (const struct skin_joint *bone = skin; bone < skin + count; bone++)
		if (joints[bone->joint].has_bind)
			return glms_mat4_mul(transform_matrix(&joints[bone->joint].bind), bone->inverse_bind);
	return glms_scale_make(VEC3(count && mat4_mirrors(skin->inverse_bind) ? -1 : 1, 1, 1));
}

void import_scene_add_bind_pose(struct import_scene *imported, const struct skin_joint *skin,
                                int count)
{
	struct joint *joints = imported->model->joints.items;
	const mat4s to_first = to_first_skin(joints, skin, count);

	for (const struct skin_joint *bone = skin; bone < skin + count; bone++) {
		struct joint *joint = &joints[bone->joint];
		mat4s bind;

		if (joint->has_bind || !affine_invert(bone->inverse_bind, &bind))
			continue;
		joint->bind = transform_from_matrix(glms_mat4_mul(to_first, bind));
		joint->has_bind =
			FLOATS_VALID(joint->bind) && fabsf(glms_quat_norm(joint->bind.rotation) - 1) < 1e-3f;
	}
}

int import_scene_add_morph(struct import_scene *imported, int owner, const char *name, float weight)
{
	struct model *model = imported->model;
	char *full = g_strconcat(model->joints.items[owner].name, ":", name, NULL);

	array_append(&model->morphs, (struct morph_channel){full, g_strdup(name), owner, weight});
	return model->morphs.count - 1;
}

void primitive_finish(struct primitive *primitive)
{
	array_for_each(target, &primitive->targets) {
		g_free(target->positions);
		g_free(target->normals);
	}
	g_free(primitive->targets.items);
	g_free(primitive->skin.items);
	g_free(primitive->indices.items);
	g_free(primitive->vertices.items);
}

void import_scene_finish(struct import_scene *imported)
{
	array_finish_each(&imported->primitives, primitive_finish);
	resource_unref(imported->model);
}
