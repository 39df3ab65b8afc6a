#include "frame/render_queue.h"

#include <string.h>

#include "scene/camera.h"
#include "scene/skinning.h"

#define RENDER_ORDER_METRES 1e-4f

enum visibility { NOT_YET_ASKED, SHOWN, HIDDEN };

void queue_finish(struct queue *queue)
{
	g_free(queue->opaque.items);
	g_free(queue->transparent.items);
	g_free(queue->sprites.items);
	g_free(queue->casters.items);
	g_free(queue->coarse_casters.items);
	g_free(queue->lod_models.items);
	g_free(queue->fades.items);
	g_free(queue->rows.items);
	g_free(queue->visibilities.items);
}

/* Visibility is computed on demand, because most nodes are joints and draw nothing. */
static enum visibility visibility_of(struct queue *queue, const struct scene *scene, int node)
{
	if (node == NO_NODE)
		return SHOWN;

	uint8_t *known = &queue->visibilities.items[node];
	if (*known == NOT_YET_ASKED)
		*known = scene->nodes.items[node].hidden
		             ? HIDDEN
		             : visibility_of(queue, scene, scene->parents.items[node]);
	return *known;
}

bool item_keeps_to_bounds(const struct queue_item *item)
{
	return !item->mesh->strokes && item->material->outline == 0 &&
	       !material_moves_vertices(item->material);
}

/* Model files mark a whole figure as blended for the sake of its hair. The rest of it must still
 * hide what is behind, and cast a shadow. */
static bool has_opaque_texels(const struct material *material)
{
	return material->alpha == ALPHA_BLEND && material->blend == BLEND_AUTO &&
	       material_has_texture_alpha(material) && !material->shader && material->cutout == 0 &&
	       !material_transmits(material) && !material->shadow_only;
}

/* Returns whether the material is opaque everywhere when its opacity is 1. */
static bool is_opaque(const struct material *material)
{
	return material->blend == BLEND_OFF ||
	       (material->blend == BLEND_AUTO && !material_is_translucent(material));
}

bool casts_shadow(const struct mesh *mesh, const struct material *material)
{
	return material->cast_shadow && material->color_write && !mesh->strokes &&
	       (is_opaque(material) || has_opaque_texels(material));
}

static bool needs_prepass(const struct queue_item *item, const struct render_options *render)
{
	struct material opaque = *item->material;
	opaque.blend = BLEND_OFF;

	const struct raster raster = material_raster(&opaque, render);
	return item->drawable && !item->drawable->convex && !item->mesh->strokes &&
	       raster.depth_test == TOGGLE_ON && raster.depth_write == TOGGLE_ON;
}

static void add_transparent(struct queue *queue, struct queue_item item, enum fade_step step)
{
	item.fade_step = step;
	item.order = queue->transparent.count;
	array_append(&queue->transparent, item);
}

/* Queues an item, or the part of a blended one, that would be opaque at full opacity. */
static void add_opaque_part(struct queue *queue, struct queue_item *item)
{
	if (!material_fades(item->material)) {
		array_append(&queue->opaque, *item);
		return;
	}

	const bool prepass = needs_prepass(item, &queue->view->render);
	if (prepass)
		add_transparent(queue, *item, FADE_PREPASS);
	item->casts &= !prepass;
	if (!item->opaque_texels_only)
		add_transparent(queue, *item, prepass ? FADE_COLOR : FADE_NONE);
}

/* What ignores depth, such as the debug view, belongs on top. The blended parts of a VRM lie on one
 * another, as lashes do on eyes, so they keep their file's order whatever their depths. */
static float sorting_depth(const struct queue *queue, const struct queue_item *item)
{
	const struct material *material = item->material;

	if (!item->drawable && material->raster.depth_test == TOGGLE_OFF)
		return -INFINITY;
	if (!item->drawable || material->shading != SHADING_MTOON)
		return -mat4_point(queue->view_from_world, bounds_centre(item->bounds)).z;

	const vec3s figure = mat4_origin(queue->view->scene->worlds.items[item->drawable->node]);
	return -mat4_point(queue->view_from_world, figure).z -
	       RENDER_ORDER_METRES * material->mtoon.render_order;
}

static void add_item(struct queue *queue, struct queue_item *item)
{
	const struct material *material = item->material;

	/* Scales multiply down the tree, and one that has overflowed must not spoil the shadows. */
	if (!isfinite(glms_vec3_distance2(item->bounds.min, item->bounds.max)))
		return;

	queue->any_lit |= material_is_lit(material) && !item->mesh->strokes;
	if (material->shading == SHADING_PBR)
		queue->reflective = bounds_merge(queue->reflective, item->bounds);
	queue->any_outline |= material->outline > 0;
	if (material_blend(material) != BLEND_OFF)
		item->depth = sorting_depth(queue, item);
	if (!is_opaque(material)) {
		add_transparent(queue, *item, FADE_NONE);
		if (!has_opaque_texels(material))
			return;
		item->opaque_texels_only = true;
	}
	item->casts = casts_shadow(item->mesh, material);
	add_opaque_part(queue, item);
}

/* Makes room for that many matrices, and returns the index of their first row. */
static int add_rows(struct queue *queue, int matrices)
{
	array_reserve(&queue->rows, queue->rows.count + 3 * matrices);
	queue->rows.count += 3 * matrices;
	return queue->rows.count - 3 * matrices;
}

static struct queue_item item_for_drawable(struct queue *queue, const struct scene *scene,
                                           const struct drawable *drawable)
{
	const int first_row = add_rows(queue, MAX(drawable->mesh->bones.count, 1));
	const struct drawable_extent extent =
		drawable_prepare(scene, drawable, &queue->rows.items[first_row]);

	return (struct queue_item){.mesh = drawable->mesh,
	                           .material = &drawable->material,
	                           .drawable = drawable,
	                           .bounds = extent.bounds,
	                           .scale = extent.scale,
	                           .mirrored = drawable_mirrored(scene, drawable),
	                           .first_row = first_row};
}

static struct queue_item item_in_frame(struct queue *queue, struct mesh *mesh,
                                       const struct material *material, const mat4s *frame)
{
	const int first_row = add_rows(queue, 1);
	const mat4s rows = glms_mat4_transpose(*frame);

	memcpy(&queue->rows.items[first_row], rows.col, 3 * sizeof(*rows.col));
	return (struct queue_item){mesh, material, .bounds = bounds_transform(mesh->bounds, frame),
	                           .first_row = first_row};
}

static struct queue_item item_for_transient(struct queue *queue,
                                            const struct transient_draw *transient)
{
	return item_in_frame(queue, transient->mesh, &transient->material, &transient->frame);
}

struct queue_item queue_item_at_origin(struct queue *queue, struct mesh *mesh,
                                       const struct material *material)
{
	return item_in_frame(queue, mesh, material, &(mat4s)GLMS_MAT4_IDENTITY_INIT);
}

static void add_drawables(struct queue *queue)
{
	const struct scene *scene = queue->view->scene;
	int node = NO_NODE, first_of_node = 0;

	array_for_each(drawable, &scene->drawables) {
		if (!drawable->mesh || drawable->material.opacity == 0 ||
		    visibility_of(queue, scene, drawable->node) != SHOWN)
			continue;
		if (drawable->node != node && queue->transparent.count > first_of_node) {
			transparent_order_end_node(queue, first_of_node);
			first_of_node = queue->transparent.count;
		}
		node = drawable->node;
		struct queue_item item = item_for_drawable(queue, scene, drawable);
		add_item(queue, &item);
	}
	transparent_order_end_node(queue, first_of_node);
}

void queue_fill(struct queue *queue, const struct view *view)
{
	const int nodes = view->scene->nodes.count;

	queue->view = view;
	queue->view_from_world = camera_view(view);
	queue->opaque.count = queue->transparent.count = queue->casters.count = queue->rows.count = 0;
	queue->fades.count = queue->sprites.count = 0;
	queue->any_lit = queue->any_outline = false;
	queue->reflective = BOUNDS_EMPTY;
	array_reserve(&queue->visibilities, nodes);
	memset(queue->visibilities.items, NOT_YET_ASKED, nodes);

	add_drawables(queue);
	array_for_each(transient, &view->transient_draws) {
		struct queue_item item = item_for_transient(queue, transient);
		if (item.mesh->indices.count > 0)
			add_item(queue, &item);
	}
	transparent_order_sort(queue);
	array_for_each(sprite, &view->sprites)
		array_append(&queue->sprites, item_for_transient(queue, sprite));

	array_for_each(item, &queue->opaque)
		if (item->casts)
			array_append(&queue->casters, item);
	array_for_each(item, &queue->transparent)
		if (item->casts)
			array_append(&queue->casters, item);
}
