#include "importer/sketch.h"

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
