/* Adds the camera's pass to a draw list: opaque items, stencil outlines and transparent items. */
#include "frame/pass_builder.h"

static struct draw_state material_state(const struct draw_list *list, const struct queue_item *item)
{
	return draw_state_for(item->material, &list->view.render,
	                      item->mirrored != mat4_mirrors(list->queue.view_from_world));
}

static struct draw_state state_of(const struct draw_list *list, const struct queue_item *item)
{
	struct draw_state state = material_state(list, item);

	if (item->opaque_texels_only) {
		state.blend = BLEND_OFF;
		state.depth_write = item->material->raster.depth_write != TOGGLE_OFF;
	}
	if (item->fade_step == FADE_PREPASS) {
		state.blend = BLEND_OFF;
		state.color_write = false;
		state.depth_write = true;
		state.stencil.written = 0;
	} else if (item->fade_step == FADE_COLOR) {
		state.depth_func = DEPTH_EQUAL;
	}
	return state;
}

/* Returns a value that no pixel has in the stencil buffer's mark bits. Marks run from 1 to 15, and
 * then start again on a cleared buffer. */
static uint8_t next_mark(struct pass_builder *builder)
{
	builder->clears_marks |= builder->marks > 0 && builder->marks % 15 == 0;
	return (uint8_t)((builder->marks++ % 15 + 1) << 4);
}

/* Returns a stencil state that draws no pixel twice. */
static struct stencil_state once_a_pixel(uint8_t mark)
{
	return (struct stencil_state){DEPTH_NOTEQUAL, mark, STENCIL_MARK_BITS, STENCIL_MARK_BITS};
}

/* Where glass is partly opaque, it must hide its own far parts. */
static void add_faces(struct pass_builder *builder, const struct queue_item *item,
                      struct draw_state state)
{
	const struct material *material = item->material;

	if (material_transmits(material) && !item->mesh->strokes) {
		state.blend = BLEND_MULTIPLY;
		state.depth_write |= material->textures[SLOT_TRANSMISSION] ||
		                     material->pbr.transmission < 0.5f || item->mesh->metallic;
		pass_add(builder, item, state, ROLE_FILTER);
		state.blend = BLEND_SCREEN;
	}
	pass_add(builder, item, state, ROLE_SURFACE);
}

static bool has_hull(const struct queue_item *item)
{
	const struct mtoon *mtoon = &item->material->mtoon;
	return item->material->shading == SHADING_MTOON && !item->mesh->strokes &&
	       mtoon->outline_metres + mtoon->outline_screen_heights > 0;
}

/* A fade's depth prepass uses the same program as its colour pass, so their depths are equal. */
static void add_item(struct pass_builder *builder, const struct queue_item *item)
{
	struct draw_state state = state_of(builder->list, item);

	/* The strokes of a path overlap at its joins. */
	if (item->mesh->is_path && state.blend != BLEND_OFF && !state.stencil.func)
		state.stencil = once_a_pixel(next_mark(builder));

	/* Both sides of a transparent item show, so its back faces are drawn first. */
	if (state.blend == BLEND_NORMAL && state.cull == CULL_NONE && !item->mesh->strokes &&
	    item->fade_step == FADE_NONE) {
		state.cull = CULL_FRONT;
		add_faces(builder, item, state);
		state.cull = CULL_BACK;
	}
	add_faces(builder, item, state);
	if (has_hull(item)) {
		state.cull = CULL_FRONT;
		pass_add(builder, item, state, ROLE_HULL);
	}
}

/* Marks the silhouette in the stencil buffer, or draws offset copies of the item all round it.
 * Unlike an inverted hull, that leaves no gaps at sharp corners. */
static void add_outline(struct pass_builder *builder, const struct queue_item *item, uint8_t mark,
                        bool marking)
{
	const struct material *material = item->material;
	const int directions = material->outline > 3 ? 16 : 8;
	const bool fades = material_fades(material) && !marking;
	struct draw_state state = material_state(builder->list, item);

	state.blend = fades ? BLEND_NORMAL : BLEND_OFF;
	state.color_write = !marking;
	state.depth_write = !marking && !fades;
	state.stencil = once_a_pixel(mark);
	if (marking)
		state.stencil = (struct stencil_state){DEPTH_ALWAYS, mark, 0, STENCIL_MARK_BITS, true};
	else if (!fades)
		state.stencil.written = 0;

	for (int i = 0; i < (marking ? 1 : directions); i++) {
		const float angle = 2 * GLM_PIf * (float)i / (float)directions,
					reach = marking ? 0 : material->outline;
		pass_add_flat(builder, item, state,
		              (struct flat_override){material->outline_color,
		                                     material->opacity,
		                                     {{reach * cosf(angle), reach * sinf(angle)}},
		                                     true});
	}
}

/* Returns how many items in a row belong to the first item's node. */
static int count_of_node(const struct queue_item *items, int count)
{
	int end = 1;
	while (end < count && items->drawable && items[end].drawable &&
	       items[end].drawable->node == items->drawable->node)
		end++;
	return end;
}

static bool same_outline(const struct material *a, const struct material *b)
{
	return a->outline == b->outline && glms_vec3_eqv(a->outline_color, b->outline_color) &&
	       material_fades(a) == material_fades(b);
}

/* Draws one outline around all the items whose outline is like the first's. */
static void add_shared_outline(struct pass_builder *builder, const struct queue_item *items,
                               int count)
{
	const uint8_t mark = next_mark(builder);

	for (int pass = 0; pass < 2; pass++)
		for (int i = 0; i < count; i++)
			if (items[i].fade_step != FADE_PREPASS &&
			    same_outline(items[i].material, items->material))
				add_outline(builder, &items[i], mark, pass == 0);
}

/* Draws a node's outlines that fade, or those that do not. Its parts may each have their own. */
static void add_node_outlines(struct pass_builder *builder, const struct queue_item *items,
                              int count, bool fading)
{
	for (int i = 0; i < count; i++) {
		bool wanted = items[i].material->outline > 0 && material_fades(items[i].material) == fading;

		for (int earlier = 0; wanted && earlier < i; earlier++)
			wanted = !same_outline(items[earlier].material, items[i].material);
		if (wanted)
			add_shared_outline(builder, items + i, count - i);
	}
}

static void add_opaque_outlines(struct pass_builder *builder, const struct queue_item *items,
                                int count)
{
	for (int first = 0, length = 0; first < count; first += length) {
		length = count_of_node(items + first, count - first);
		add_node_outlines(builder, items + first, length, false);
	}
}

/* An outline that fades is blended too, so it takes its node's place in the order. */
static void add_blended(struct pass_builder *builder, const struct queue_item *items, int count)
{
	for (int first = 0, length = 0; first < count; first += length) {
		length = count_of_node(items + first, count - first);
		add_node_outlines(builder, items + first, length, true);
		for (int i = first; i < first + length; i++)
			if (pass_sees(builder, &items[i]))
				add_item(builder, &items[i]);
	}
}

/* Jitter shifts a picture by less than a pixel, and culling must leave that margin. */
static mat4s with_margin(mat4s clip_from_world, struct size size)
{
	const vec3s shrink = VEC3((float)size.width / (float)(size.width + 1),
	                          (float)size.height / (float)(size.height + 1), 1);
	return glms_mat4_mul(glms_scale_make(shrink), clip_from_world);
}

void add_color_pass(struct draw_list *list, mat4s clip_from_world)
{
	const struct queue *queue = &list->queue;
	const struct size size = size_turned(list->viewport.size, list->viewport.quarter_turns);
	struct pass_builder builder = pass_begin(list, PASS_COLOR, clip_from_world);

	builder.frustum = frustum_from_matrix(with_margin(clip_from_world, size));
	batches_begin(&list->batches, &list->view.render, false);
	array_for_each(item, &queue->opaque)
		if (pass_sees(&builder, item))
			batches_add(&list->batches, item);
	pass_add_batches(&builder, add_item);
	if (queue->any_outline) {
		add_opaque_outlines(&builder, queue->opaque.items, queue->opaque.count);
		add_opaque_outlines(&builder, queue->transparent.items, queue->transparent.count);
	}
	add_blended(&builder, queue->transparent.items, queue->transparent.count);
}
