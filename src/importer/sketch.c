#include "importer/sketch.h"

void corner_add_weight(struct corner *corner, int bone, float weight)
{
	int least = 0;
	for (int i = 1; i < SKIN_WEIGHTS; i++)
		least = corner->weights[i] < corner->weights[least] ? i : least;
	if (weight > corner->weights[least]) {
		corner->bones[least] = bone;
		corner->weights[least] = weight;
	}
}

static bool coatings_equal(const struct coating *a, const struct coating *b)
{
	return a->texture == b->texture && a->emission_texture == b->emission_texture &&
	       glms_vec3_eqv(a->emission, b->emission) && a->filter == b->filter &&
	       a->wraps[0] == b->wraps[0] && a->wraps[1] == b->wraps[1] && a->alpha == b->alpha &&
	       a->cutoff == b->cutoff && a->unlit == b->unlit && a->two_sided == b->two_sided;
}

int sketch_add_coating(struct sketch *sketch, const struct coating *coating)
{
	struct model *model = sketch->model;

	for (int i = 0; i < model->coatings.count; i++)
		if (coatings_equal(&model->coatings.items[i], coating))
			return i;
	resource_ref(coating->texture);
	resource_ref(coating->emission_texture);
	array_append(&model->coatings, *coating);
	return model->coatings.count - 1;
}

int sketch_add_morph(struct sketch *sketch, int owner, const char *name, float weight)
{
	struct model *model = sketch->model;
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
	g_free(primitive->corners.items);
}

void sketch_finish(struct sketch *sketch)
{
	array_for_each(primitive, &sketch->primitives)
		primitive_finish(primitive);
	g_free(sketch->primitives.items);
	resource_unref(sketch->model);
}
