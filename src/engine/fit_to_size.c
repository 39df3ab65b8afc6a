#include "engine/fit_to_size.h"

#include "motion/motion.h"
#include "scene/skinning.h"

/* Measuring visits every vertex, so bodies with the same model and up axis share the result. */
struct rest_bounds {
	struct resource resource;
	struct model *model; /* A reference, which keeps the address in the key from being reused. */
	struct bounds bounds;
};

static void rest_bounds_finish(void *data)
{
	resource_unref(((struct rest_bounds *)data)->model);
}

/* Returns the bounds of the upright model in its file's units, from a scene of that figure alone.
 */
static struct bounds measure(struct model *model, enum up_axis up)
{
	struct scene scene;
	struct motion motion = {0};
	struct figure figure = {0};

	scene_init(&scene);
	body_init(&figure.body, model, 1, up);
	const int node = scene_add_node(&scene, g_strdup(""), NO_NODE, TRANSFORM_IDENTITY);
	motion_add_figure(&motion, &scene, figure);
	scene_reset_drawables(&scene, node, 0, model->meshes.count);
	for (int i = 0; i < model->meshes.count; i++) {
		scene.drawables.items[i].mesh = resource_ref(model->meshes.items[i]);
		scene.drawables.items[i].size = GLMS_VEC3_ONE;
	}
	scene_resolve(&scene, 0);

	const struct bounds bounds = scene_node_bounds(&scene, node);
	motion_finish(&motion);
	scene_finish(&scene);
	return bounds;
}

/* Returns a reference. */
static struct rest_bounds *rest_bounds_of(struct model *model, enum up_axis up)
{
	g_autofree char *key = g_strdup_printf("rest bounds %p %u", (void *)model, up);
	struct rest_bounds *rest = resource_find(key);
	if (rest)
		return rest;

	rest = resource_create(RESOURCE_OTHER, sizeof(*rest), rest_bounds_finish);
	rest->model = resource_ref(model);
	rest->bounds = measure(model, up);
	return resource_intern(rest, key);
}

void body_fit_to_size(struct body *body, vec3s size)
{
	struct rest_bounds *rest = rest_bounds_of(resource_owner(body->model), body->up);
	const vec3s extent = glms_vec3_sub(rest->bounds.max, rest->bounds.min);
	const float scale = 1 / glms_vec3_max(glms_vec3_div(extent, size));
	vec3s base = bounds_centre(rest->bounds);

	body->measurement = &rest->resource;
	if (bounds_empty(rest->bounds) || !isnormal(scale))
		return;
	base.y = rest->bounds.min.y;
	body_place(body, scale, base);
}
