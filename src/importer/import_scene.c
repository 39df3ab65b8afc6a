#include "importer/import_scene.h"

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

static bool materials_equal(const struct model_material *a, const struct model_material *b)
{
	return a->texture == b->texture && a->emission_texture == b->emission_texture &&
	       glms_vec3_eqv(a->emission, b->emission) && a->filter == b->filter &&
	       a->wraps[0] == b->wraps[0] && a->wraps[1] == b->wraps[1] && a->alpha == b->alpha &&
	       a->cutoff == b->cutoff && a->unlit == b->unlit && a->two_sided == b->two_sided;
}

int import_scene_add_material(struct import_scene *imported,
                              const struct model_material *model_material)
{
	struct model *model = imported->model;

	for (int i = 0; i < model->materials.count; i++)
		if (materials_equal(&model->materials.items[i], model_material))
			return i;
	resource_ref(model_material->texture);
	resource_ref(model_material->emission_texture);
	array_append(&model->materials, *model_material);
	return model->materials.count - 1;
}

int import_scene_add_morph(struct import_scene *imported, int owner, const char *name, float weight)
{
	struct model *model = imported->model;
	g_autofree char *full = g_strconcat(model->joints.items[owner].name, ":", name, NULL);
	const int joint = model_add_joint(model, full, owner, GLMS_VEC3_ZERO);

	model->joints.items[joint].kind = JOINT_WEIGHT;
	model->joints.items[joint].role = g_strdup(name);
	model->rest.items[joint] = transform_of_weight(weight);
	return joint;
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
	array_for_each(primitive, &imported->primitives)
		primitive_finish(primitive);
	g_free(imported->primitives.items);
	resource_unref(imported->model);
}
