#include "frame/lod_selection.h"

#include "scene/skinning.h"

/* A level's error must be within a number of pixels, and within a share of its model's size. With
 * the first alone, ever more of a model's pixels would change as it moved away. */
struct tolerance {
	float pixels, share;
	bool for_shadow;
};

/* An error of this many pixels is always allowed, so that a speck costs little. */
#define LEAST_PIXELS 0.1f

/* Highlights and the glint along an outline move further than the surface does. */
static const struct tolerance matt = {0.9f, 1 / 480.0f}, glossy = {0.5f, 1 / 1400.0f};
#define LEAST_GLOSS 0.15f

/* Nobody studies each member of a crowd, so the tolerance widens between these counts of models. */
enum { MOST_ALONE = 32, FEWEST_IN_A_CROWD = 96 };
static const struct tolerance in_a_crowd = {1.4f, 1 / 75.0f};

/* A model stands out from the crowd as it grows between these shares of the picture's shorter side.
 * With the crowd's tolerance, a face that large would lose its eyes. */
#define LARGEST_IN_A_CROWD 0.25f
#define SMALLEST_ALONE 0.5f

/* A shadow is blurred, and has no shading or texture, so a caster may have this many times the
 * surface's share. It must stay within the normal bias, or it would shadow that surface. */
#define CASTER_TIMES_SHARE 3.5f
#define CASTER_TEXELS 1.2f

/* The size of a pixel or texel in metres is `size` times the distance from the `away` plane, which
 * is 1 everywhere for a parallel projection. */
struct resolution {
	float size;
	vec4s away;
};

static struct resolution resolution_of(mat4s clip_from_world, int width)
{
	const mat4s rows = glms_mat4_transpose(clip_from_world);

	return (struct resolution){2 / ((float)width * glms_vec3_norm(glms_vec3(rows.col[0]))),
	                           glms_vec4_negate(rows.col[3])};
}

static bool has_levels(const struct queue_item *item)
{
	return item->drawable && item->drawable->mesh->levels.count > 0 &&
	       !material_moves_vertices(item->material);
}

/* A level's error holds for morph weights up to 1, and grows with any beyond. */
static float error_scale(const struct scene *scene, const struct queue_item *item)
{
	float weight = 1;

	array_for_each(morph, &item->drawable->mesh->morphs)
		weight = fmaxf(weight, fabsf(drawable_morph_weight(scene, item->drawable, morph)));
	return item->scale * weight;
}

static bool is_glossy(const struct queue_item *item)
{
	const struct finish most = {item->mesh->most_gloss, item->mesh->metallic};

	return material_is_lit(item->material) && item->material->shading != SHADING_MTOON &&
	       material_finish_of(item->material, most).gloss > LEAST_GLOSS;
}

static struct lod_model *model_of(const struct draw_list *list, const struct queue_item *item)
{
	return &list->queue.lod_models.items[list->scene.nodes.items[item->drawable->node].drawable];
}

static float size_of(const struct lod_model *model)
{
	return 2 * glms_vec3_max(bounds_half_size(model->bounds));
}

/* Returns the size of a pixel at the box's nearest corner. It is negative behind the camera. */
static float pixel_at(const struct bounds *box, struct resolution resolution)
{
	return resolution.size * -bounds_farthest(box, resolution.away);
}

static struct tolerance tolerance_alone(const struct draw_list *list, const struct queue_item *item)
{
	return model_of(list, item)->is_glossy ? glossy : matt;
}

/* Adds the items to their models. Returns how many models had none before. */
static int measure_models(struct draw_list *list, const struct queue_item *items, int count)
{
	int models = 0;

	for (const struct queue_item *item = items; item < items + count; item++) {
		if (!has_levels(item))
			continue;

		struct lod_model *model = model_of(list, item);
		models += bounds_empty(model->bounds);
		model->bounds = bounds_merge(model->bounds, item->bounds);
		model->is_glossy |= is_glossy(item);
		if (item->mesh->is_cut)
			model->cut_scale = fmaxf(model->cut_scale, error_scale(&list->scene, item));
	}
	return models;
}

/* Returns the item's coarsest level that is within the tolerance, or else the level that it has.
 * Pieces that were cut apart are judged as their whole model, so that they agree on a level. */
static struct mesh *coarsest_level(const struct draw_list *list, const struct queue_item *item,
                                   struct resolution resolution, struct tolerance tolerance)
{
	const struct mesh *full = item->drawable->mesh;
	const struct lod_model *model = model_of(list, item);
	const float pixel = pixel_at(full->is_cut ? &model->bounds : &item->bounds, resolution);
	const float size = size_of(model);
	const float error =
		MIN(tolerance.pixels * pixel, MAX(tolerance.share * size, LEAST_PIXELS * pixel)) /
		(full->is_cut ? model->cut_scale : error_scale(&list->scene, item));

	for (int i = full->levels.count - 1; i >= 0 && full->levels.items[i].mesh != item->mesh; i--) {
		const struct lod_level *level = &full->levels.items[i];
		if ((tolerance.for_shadow ? level->shadow_error : level->error) <= error)
			return level->mesh;
	}
	return item->mesh;
}

/* Returns 1 for a model that is small in the picture, and 0 for one that is large. */
static float smallness(const struct draw_list *list, const struct lod_model *model,
                       struct resolution screen)
{
	const struct size surface = viewport_surface_size(list->viewport);
	const float side = (float)MIN(surface.width, surface.height) * pixel_at(&model->bounds, screen);

	return side > 0 ? glm_percentc(SMALLEST_ALONE, LARGEST_IN_A_CROWD, size_of(model) / side) : 0;
}

static void select_levels(const struct draw_list *list, struct queue_item *items, int count,
                          struct resolution screen, float crowding)
{
	for (struct queue_item *item = items; item < items + count; item++) {
		if (!has_levels(item))
			continue;

		const struct tolerance own = tolerance_alone(list, item);
		const float blend =
			crowding > 0 ? crowding * smallness(list, model_of(list, item), screen) : 0;

		item->mesh =
			coarsest_level(list, item, screen,
		                   (struct tolerance){glm_lerp(own.pixels, in_a_crowd.pixels, blend),
		                                      glm_lerp(own.share, in_a_crowd.share, blend)});
	}
}

void lod_select(struct draw_list *list, mat4s clip_from_world)
{
	struct queue *queue = &list->queue;

	if (list->view.render.lod == TOGGLE_OFF)
		return;
	queue->lod_models.count = 0;
	while (queue->lod_models.count < list->scene.drawables.count)
		array_append(&queue->lod_models, (struct lod_model){BOUNDS_EMPTY});

	const struct resolution screen =
		resolution_of(clip_from_world, viewport_surface_size(list->viewport).width);
	const int models = measure_models(list, queue->opaque.items, queue->opaque.count) +
	                   measure_models(list, queue->transparent.items, queue->transparent.count);
	const float crowding = glm_percentc(MOST_ALONE, FEWEST_IN_A_CROWD, (float)models);

	select_levels(list, queue->opaque.items, queue->opaque.count, screen, crowding);
	select_levels(list, queue->transparent.items, queue->transparent.count, screen, crowding);
}

/* A mesh that the CPU skins casts with the vertices that it has, since skinning a second level
 * would cost the CPU more than it saved the GPU. */
void lod_select_casters(struct draw_list *list)
{
	const struct resolution map = resolution_of(list->shadow.clip_from_world, SHADOW_SIZE);
	struct queue *queue = &list->queue;

	if (list->view.render.lod == TOGGLE_OFF)
		return;
	queue->coarse_casters.count = 0;
	array_reserve(&queue->coarse_casters, queue->casters.count);
	array_for_each(caster, &queue->casters) {
		if (!has_levels(*caster) || skins_on_cpu(list->caps, (*caster)->mesh, (*caster)->material))
			continue;

		const float share = CASTER_TIMES_SHARE * tolerance_alone(list, *caster).share;
		struct mesh *level = coarsest_level(
			list, *caster, map, (struct tolerance){CASTER_TEXELS, share, .for_shadow = true});
		if (level == (*caster)->mesh)
			continue;

		struct queue_item *copy = &queue->coarse_casters.items[queue->coarse_casters.count++];
		*copy = **caster;
		copy->mesh = level;
		copy->is_coarse_caster = true;
		*caster = copy;
	}
}

/* On a plane, the step to the next mipmap would show as a line, or cross the whole face at once. */
bool lod_allows_nearest_mipmap(const struct draw_list *list, const struct queue_item *item,
                               const struct variant *variant)
{
	return variant->texture_units && list->view.render.lod != TOGGLE_OFF && has_levels(item) &&
	       item->drawable->mesh->is_curved;
}

float lod_overhang(const struct queue_item *item)
{
	if (!item->drawable)
		return 0;
	array_for_each(level, &item->drawable->mesh->levels)
		if (level->mesh == item->mesh)
			return level->shadow_error * item->scale;
	return 0;
}
