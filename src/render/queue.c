#include "render/queue.h"

#include <string.h>

#include "scene/deform.h"

/* A sun's shadows reach this far from the camera, or so many times as far as the nearest caster. */
#define SHADOW_METRES 40.0f
#define SHADOW_TIMES_NEAREST 8.0f

/* A detail level may stray so far. Within a pixel alone, a distant figure would lose its limbs. */
#define LEVEL_PIXELS 1.25f
#define LEVEL_METRES 0.021f

enum visibility { NOT_YET_ASKED, SHOWN, HIDDEN };

void queue_finish(struct queue *queue)
{
	g_free(queue->solid.items);
	g_free(queue->clear.items);
	g_free(queue->rows.items);
	g_free(queue->visibilities.items);
}

/* Only what is drawn is asked after: most nodes are joints. */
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

static int far_to_near(const void *a, const void *b)
{
	const struct queue_item *first = a, *second = b;
	if (first->depth != second->depth)
		return first->depth > second->depth ? -1 : 1;
	return first->order - second->order;
}

bool item_casts_shadow(const struct queue_item *item)
{
	return item->material->cast_shadow && item->material->color_write && !item->mesh->strokes;
}

bool item_moves_vertices(const struct queue_item *item)
{
	return item->material->shader && item->material->shader->has_vertex;
}

bool item_keeps_to_bounds(const struct queue_item *item)
{
	return !item->mesh->strokes && item->material->outline == 0 && !item_moves_vertices(item);
}

/* Files mark a whole figure as blended for the sake of its hair. The rest of it must still hide
 * what is behind, and cast a shadow. */
static bool has_core(const struct material *material)
{
	return material->see_through && material->blend == BLEND_AUTO && material->opacity == 1 &&
	       material_has_texture_alpha(material) && !material->shader;
}

static void add_item(struct queue *queue, struct queue_item item, mat4s view)
{
	/* Scales multiply down a chain, and one that has overflowed must not spoil the shadows. */
	if (!isfinite(glms_vec3_distance2(item.bounds.min, item.bounds.max)))
		return;

	queue->any_lit |= item.material->lit && !item.mesh->strokes;
	queue->any_outline |= item.material->outline > 0;
	if (material_blend(item.material) != BLEND_OFF) {
		/* What ignores depth, such as the debug view, belongs on top. */
		const bool on_top = !item.drawable && item.material->raster.depth_test == TOGGLE_OFF;
		item.depth = on_top ? -INFINITY : -mat4_point(view, bounds_centre(item.bounds)).z;
		item.order = queue->clear.count;
		array_append(&queue->clear, item);
		if (!has_core(item.material))
			return;
		item.is_core = true;
	}
	array_append(&queue->solid, item);
}

/* Returns the first. */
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
	const struct stance stance = drawable_stance(scene, drawable, &queue->rows.items[first_row]);

	return (struct queue_item){
		drawable->mesh,        &drawable->material, drawable,
		stance.bounds,         stance.scale,        .mirrored = drawable_mirrored(scene, drawable),
		.first_row = first_row};
}

struct queue_item queue_item_for_piece(struct queue *queue, const struct piece *piece)
{
	const int first_row = add_rows(queue, 1);
	const mat4s rows = glms_mat4_transpose(piece->frame);

	memcpy(&queue->rows.items[first_row], rows.col, 3 * sizeof(*rows.col));
	return (struct queue_item){piece->mesh, &piece->material,
	                           .bounds = bounds_transform(piece->mesh->bounds, &piece->frame),
	                           .first_row = first_row};
}

void queue_fill(struct queue *queue, const struct scene *scene, mat4s view)
{
	queue->solid.count = queue->clear.count = queue->rows.count = 0;
	queue->any_lit = queue->any_outline = false;
	array_reserve(&queue->visibilities, scene->nodes.count);
	memset(queue->visibilities.items, NOT_YET_ASKED, scene->nodes.count);

	array_for_each(drawable, &scene->drawables)
		if (drawable->mesh && drawable->material.opacity > 0 &&
		    visibility_of(queue, scene, drawable->node) == SHOWN)
			add_item(queue, item_for_drawable(queue, scene, drawable), view);
	array_for_each(piece, &scene->pieces)
		add_item(queue, queue_item_for_piece(queue, piece), view);
	array_sort(&queue->clear, far_to_near);
}

static struct mesh *level_within(struct mesh *mesh, float error)
{
	struct mesh *coarsest = mesh;

	array_for_each(level, &mesh->levels)
		if (level->error <= error)
			coarsest = level->mesh;
	return coarsest;
}

void queue_choose_levels(struct queue *queue, mat4s clip_from_world, struct size size)
{
	const mat4s rows = glms_mat4_transpose(clip_from_world);
	const float pixel = 2 / ((float)size.width * glms_vec3_norm(glms_vec3(rows.col[0])));
	const vec4s away = glms_vec4_negate(rows.col[3]);

	array_for_each(item, &queue->solid) {
		if (item->mesh->levels.count == 0 || item->is_core || item_moves_vertices(item))
			continue;
		const float distance = -bounds_farthest(&item->bounds, away);
		const float metres = MIN(LEVEL_PIXELS * pixel * distance, LEVEL_METRES);
		item->mesh = level_within(item->mesh, metres / item->scale);
	}
}

struct bounds queue_casters(const struct queue *queue)
{
	struct bounds casters = BOUNDS_EMPTY;

	array_for_each(item, &queue->solid)
		if (item_casts_shadow(item))
			casters = bounds_merge(casters, item->bounds);
	return casters;
}

static float radius_of(struct bounds bounds)
{
	return glms_vec3_norm(bounds_half_size(bounds));
}

/* The widest caster if it is flat, as a floor or a wall is, and so does not shade itself. */
static const struct queue_item *find_floor(const struct queue *queue)
{
	const struct queue_item *widest = NULL;

	array_for_each(item, &queue->solid)
		if (item_casts_shadow(item) &&
		    (!widest || radius_of(item->bounds) > radius_of(widest->bounds)))
			widest = item;
	return widest &&
	               glms_vec3_min(bounds_half_size(widest->bounds)) < radius_of(widest->bounds) / 20
	           ? widest
	           : NULL;
}

static float shadow_reach(const struct queue *queue, const struct queue_item *floor, vec3s eye)
{
	float nearest = INFINITY;

	array_for_each(item, &queue->solid)
		if (item != floor && item_casts_shadow(item))
			nearest = fminf(nearest, glms_vec3_distance(eye, bounds_centre(item->bounds)) +
			                             radius_of(item->bounds));
	return fmaxf(SHADOW_METRES, SHADOW_TIMES_NEAREST * nearest);
}

/* A floor casts its shadow only on other things, so their bounds may stand in for its own. */
struct bounds queue_shadow_focus(const struct queue *queue, vec3s eye)
{
	const struct queue_item *floor = find_floor(queue);
	const float reach = shadow_reach(queue, floor, eye);
	struct bounds casters = floor ? floor->bounds : BOUNDS_EMPTY, others = BOUNDS_EMPTY;

	for (int i = 0; i < queue->solid.count + queue->clear.count; i++) {
		const bool solid = i < queue->solid.count;
		const struct queue_item *item =
			solid ? &queue->solid.items[i] : &queue->clear.items[i - queue->solid.count];
		const bool casts = solid && item_casts_shadow(item);

		if (item == floor || !bounds_meet(item->bounds, (struct bounds){eye, eye}, reach))
			continue;
		if (casts)
			casters = bounds_merge(casters, item->bounds);
		if (casts || item->material->lit)
			others = bounds_merge(others, item->bounds);
	}
	return floor && !bounds_empty(others) && radius_of(others) < radius_of(casters) ? others
	                                                                                : casters;
}
