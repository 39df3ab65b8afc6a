/* Submits a pass to GL: it binds each draw's program, textures and mesh, and sets its scissors. */
#include "frame/scissored_draws.h"
#include "render/gl_check.h"
#include "render/renderer_private.h"

/* Tries the variant without the user's shader, then with simple shading, and then also without its
 * shadow lookup. A refusal is remembered, so a step that changes nothing costs no second trial. */
static enum trial_result use_fallback(struct renderer *renderer, struct variant variant,
                                      struct error *error)
{
	static const struct material no_shader;
	const struct variant simple = variant_with_simple_shading(variant);
	const struct variant fallbacks[] = {variant, simple, variant_without_shadows(simple)};
	enum trial_result result = TRIAL_REFUSED;

	for (int i = 0; i < COUNT_OF(fallbacks) && result == TRIAL_REFUSED; i++)
		result = trial_use_program(renderer, fallbacks[i], &no_shader, error);
	return result;
}

static void note_refusal(struct frame *frame, const struct queue_item *item,
                         const struct error *reason)
{
	struct error *refusal = &frame->cost->refusal;

	if (refusal->code != ERROR_NONE)
		return;
	*refusal = *reason;
	if (item->drawable)
		error_prefix(refusal, "%s", frame->list->scene.nodes.items[item->drawable->node].name);
}

/* Returns NULL if the item has to be left out, or if the frame has failed. */
static struct program *choose_program(struct frame *frame, struct variant variant,
                                      const struct queue_item *item)
{
	struct renderer *renderer = frame->renderer;
	struct error error;
	enum trial_result result = trial_use_program(renderer, variant, item->material, &error);

	/* If the fallback is refused too, its error stands, since the user's shader is not to blame. */
	if (result == TRIAL_REFUSED) {
		result = use_fallback(renderer, variant, &error);
		note_refusal(frame, item, &error);
	}
	if (result == TRIAL_UNKNOWN) {
		*frame->error = error;
		frame->failed = true;
	}
	return result == TRIAL_PASSED ? renderer->programs.in_use : NULL;
}

/* Makes the program current and sets all stale uniforms, except for the item's matrices. */
static bool use_program(struct frame *frame, const struct draw *draw, const struct queue_item *item)
{
	struct program *program = choose_program(frame, draw->variant, item);
	if (!program)
		return false;

	if (program->pass != frame->renderer->passes) {
		uniforms_set_pass(program, frame->list, frame->clip_from_world, frame->shader_time);
		program->pass = frame->renderer->passes;
		program->material = NULL;
	}
	/* Each copy of an outline has its own offset, so its uniforms are always uploaded. */
	if (!program->material || !material_same(program->material, item->material) ||
	    (draw->variant.uniform_color && program->mesh != item->mesh) || draw->flat.is_outline) {
		uniforms_set_material(program, frame->list, draw, item);
		program->material = item->material;
		program->mesh = item->mesh;
	}
	return true;
}

/* Mesa crashes on a draw from a buffer that it could not allocate, so that is checked first. */
static bool bind_mesh(struct frame *frame, const struct queue_item *item)
{
	struct renderer *renderer = frame->renderer;
	const GLuint dynamic =
		deforms_on_cpu(&renderer->caps, item->mesh, item->material)
			? dynamic_vertices_update(&renderer->dynamic_vertices, frame->list, item)
			: 0;

	mesh_cache_bind_mesh(&renderer->cache, item->mesh, dynamic);
	frame->failed = !gl_check(frame->error);
	return !frame->failed;
}

/* Readies GL for a draw's instances. Returns false if they have to be left out. */
static bool bind_draw(struct frame *frame, const struct draw *draw, const struct queue_item *item)
{
	struct renderer *renderer = frame->renderer;

	renderer_set_state(renderer, draw->state);
	textures_bind(&renderer->textures, item->material, draw);
	if (draw->variant.reflects)
		environment_map_bind(&renderer->environment_map, frame->list->lighting.environment,
		                     draw->variant.gles3);
	shadow_maps_set_samplers(renderer, &draw->variant);
	return !frame->failed && use_program(frame, draw, item) && bind_mesh(frame, item);
}

static void scissor(struct area pixels)
{
	glScissor(pixels.left, pixels.bottom, MAX(pixels.right - pixels.left, 0),
	          MAX(pixels.top - pixels.bottom, 0));
}

/* A tiled GPU loads and stores each tile that any draw's scissor rectangle touches. So even a draw
 * that needs none gets the one around all of the redraw. */
static void use_scissor(const struct frame *frame, int index)
{
	const struct redraw *redraw = frame->redraw;
	const struct area tiles = index == NO_SCISSOR ? redraw->cover.all : redraw->cover.areas[index];

	scissor(redraw->whole ? frame->limit
	                      : area_intersection(frame->limit, tiling_pixels(redraw->tiling, tiles)));
}

void frame_begin_pass(struct frame *frame, mat4s clip_from_world, const struct redraw *redraw,
                      struct area limit)
{
	frame->renderer->passes++;
	frame->clip_from_world = clip_from_world;
	frame->redraw = redraw;
	frame->limit = limit;
	mesh_cache_unbind_mesh(&frame->renderer->cache);
	renderer_set_state(frame->renderer, PLAIN_STATE);
}

static void draw_triangles(int first_index, int index_count)
{
	glDrawElements(GL_TRIANGLES, index_count, GL_UNSIGNED_SHORT,
	               GSIZE_TO_POINTER(sizeof(uint16_t) * first_index));
}

static void set_instance_uniforms(const struct frame *frame, const struct draw *draw,
                                  const struct queue_item *item)
{
	static const mat4s in_the_world = GLMS_MAT4_IDENTITY_INIT;
	const struct draw_list *list = frame->list;
	struct program *program = frame->renderer->programs.in_use;

	if (!draw->variant.flat_color &&
	    !glms_vec3_eqv(program->material->color, item->material->color)) {
		uniforms_set_colors(program, list, item);
		program->material = item->material;
	}
	if (skins_on_cpu(list->caps, item->mesh, item->material))
		uniforms_set_pose(program, in_the_world.col, 1);
	else
		uniforms_set_pose(program, queue_palette(&list->queue, item), item->mesh->bones.count);
}

/* These return false if the draw has to be left out. */
static bool submit_one_by_one(struct frame *frame, const struct pass *pass, const struct draw *draw)
{
	const struct draw_list *list = frame->list;
	const struct queue_item *const *items = &list->instances.items[draw->first_instance];
	struct scissored_ranges ranges;
	bool bound = false;

	for (int i = 0; i < draw->instance_count; i++) {
		scissor_instance(frame->target.damage, frame->redraw, list, pass, draw,
		                 draw->first_instance + i, &ranges);
		if (ranges.count == 0)
			continue;
		if (!bound && !bind_draw(frame, draw, items[0]))
			return false;
		bound = true;
		set_instance_uniforms(frame, draw, items[i]);
		for (int j = 0; j < ranges.count; j++) {
			if (!frame->redraw->whole)
				use_scissor(frame, ranges.items[j].scissor);
			draw_triangles(ranges.items[j].first_index, ranges.items[j].index_count);
		}
	}

	/* Vertices that no draw asks for would be dropped, and then have to be written again. */
	if (!bound && deforms_on_cpu(list->caps, items[0]->mesh, items[0]->material))
		dynamic_vertices_update(&frame->renderer->dynamic_vertices, list, items[0]);
	return true;
}

static bool submit_instanced(struct frame *frame, const struct pass *pass, const struct draw *draw)
{
	const struct draw_list *list = frame->list;
	const struct queue_item *const *items = &list->instances.items[draw->first_instance];
	const struct redraw *redraw = frame->redraw;
	struct instance_buffer *buffer = &frame->renderer->instances;

	if (!bind_draw(frame, draw, items[0]))
		return false;
	for (int scissor = 0; scissor < (redraw->whole ? 1 : redraw->cover.count); scissor++) {
		for (int i = 0; i < draw->instance_count; i++)
			if (scissor_touches(redraw, scissor, list, pass, draw, items[i]))
				instance_buffer_add(buffer, list, draw, items[i]);
		use_scissor(frame, scissor);
		if (buffer->pending.count > 0)
			instance_buffer_draw(buffer, draw);
	}
	return true;
}

static void clear_marks(const struct frame *frame)
{
	use_scissor(frame, NO_SCISSOR);
	glStencilMask(STENCIL_MARK_BITS);
	glClear(GL_STENCIL_BUFFER_BIT);
	glStencilMask(frame->renderer->state.stencil.written);
}

static void count_draw(struct frame_cost *cost, const struct draw *draw, int instances)
{
	cost->draw_calls += draw->variant.instanced ? 1 : instances;
	cost->triangles += (int64_t)instances * (draw->index_count / 3);
}

void frame_submit_pass(struct frame *frame, const struct pass *pass)
{
	glEnable(GL_SCISSOR_TEST);
	use_scissor(frame, NO_SCISSOR);
	for (int i = 0; i < pass->draw_count; i++) {
		const struct draw *draw = &frame->list->draws.items[pass->first_draw + i];

		if (draw->state.clears_marks)
			clear_marks(frame);
		if ((draw->variant.instanced ? submit_instanced : submit_one_by_one)(frame, pass, draw))
			count_draw(frame->cost, draw, draw->instance_count);
	}
	glDisable(GL_SCISSOR_TEST);
}

/* Readies GL for a draw whose one item is in no list. */
static bool bind_item(struct frame *frame, const struct draw *draw, const struct queue_item *item,
                      mat4s world)
{
	if (!bind_draw(frame, draw, item))
		return false;
	uniforms_set_pose(frame->renderer->programs.in_use, glms_mat4_transpose(world).col, 1);
	return true;
}

void frame_submit_item(struct frame *frame, const struct draw *draw, const struct queue_item *item,
                       mat4s world)
{
	if (!bind_item(frame, draw, item, world))
		return;
	glEnable(GL_SCISSOR_TEST);
	use_scissor(frame, NO_SCISSOR);
	draw_triangles(draw->first_index, draw->index_count);
	count_draw(frame->cost, draw, 1);
	glDisable(GL_SCISSOR_TEST);
}

/* Even with a scissor, glClear would make a Pi's GPU load and store every tile. */
static void clear_with_quads(struct frame *frame, GLbitfield buffers, vec3s color, float depth)
{
	const struct material material = material_flat(color, 1);
	const struct queue_item item = {frame->renderer->quad, &material};
	const mat4s world = glms_scale(glms_translate_make(VEC3(0, 0, 2 * depth - 1)), VEC3(2, 2, 1));
	struct draw draw = {PLAIN_STATE, {.flat_color = true}, {color, 1}};

	draw.state.depth_func = DEPTH_ALWAYS;
	draw.state.stencil.func = buffers & GL_STENCIL_BUFFER_BIT ? DEPTH_ALWAYS : TEST_OFF;
	if (frame->redraw->cover.count == 0 || !bind_item(frame, &draw, &item, world))
		return;
	glEnable(GL_SCISSOR_TEST);
	for (int i = 0; i < frame->redraw->cover.count; i++) {
		use_scissor(frame, i);
		draw_triangles(0, item.mesh->indices.count);
	}
	glDisable(GL_SCISSOR_TEST);
}

/* Clearing every buffer whole saves a tiled GPU from loading the last frame. */
void frame_clear(struct frame *frame, const struct redraw *redraw, GLbitfield buffers, vec3s color,
                 float depth)
{
	const struct size size = redraw->tiling.pixels;

	frame_begin_pass(frame, GLMS_MAT4_IDENTITY, redraw,
	                 (struct area){0, 0, size.width, size.height});
	if (redraw->whole) {
		glClearColor(color.x, color.y, color.z, 1);
		glClearDepthf(depth);
		glClear(buffers);
	} else {
		clear_with_quads(frame, buffers, color, depth);
	}
}
