/* Submits a draw list's passes to GL: it binds each draw's target, program, textures and mesh. */
#include <GLES3/gl3.h>

#include "render/gl_check.h"
#include "render/renderer_private.h"
#include "scene/camera.h"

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

/* A user's shader is GLSL ES 1.00, and so reads plain depths even on GLES 3. */
static void set_shadow_sampler(struct shadow_map *map, int index, bool compares)
{
	if (map->compares == compares)
		return;
	map->compares = compares;
	glActiveTexture(GL_TEXTURE0 + FIRST_SHADOW_UNIT + index);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE,
	                compares ? GL_COMPARE_REF_TO_TEXTURE : GL_NONE);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, compares ? GL_LINEAR : GL_NEAREST);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, compares ? GL_LINEAR : GL_NEAREST);
	glActiveTexture(GL_TEXTURE0);
}

/* Readies GL for a draw's instances. Returns false if they have to be left out. */
static bool bind_draw(struct frame *frame, const struct draw *draw, const struct queue_item *item)
{
	struct renderer *renderer = frame->renderer;

	if (draw->clears_marks) {
		glStencilMask(STENCIL_MARK_BITS);
		glClear(GL_STENCIL_BUFFER_BIT);
		glStencilMask(renderer->state.stencil.written);
	}
	renderer_set_state(renderer, draw->state);
	textures_bind(&renderer->textures, item->material, &draw->variant);
	if (draw->variant.reflects)
		environment_map_bind(&renderer->environment_map, frame->list->lighting.environment,
		                     draw->variant.gles3);
	for (int i = 0; draw->variant.shadow && i <= draw->variant.faded_shadows; i++)
		set_shadow_sampler(&renderer->shadow_maps[i], i, draw->variant.gles3);
	return !frame->failed && use_program(frame, draw, item) && bind_mesh(frame, item);
}

static void draw_instance(struct frame *frame, const struct draw *draw, const vec4s *palette,
                          int bones)
{
	uniforms_set_pose(frame->renderer->programs.in_use, palette, bones);
	glDrawElements(GL_TRIANGLES, draw->index_count, GL_UNSIGNED_SHORT,
	               GSIZE_TO_POINTER(sizeof(uint16_t) * draw->first_index));
	frame->cost->draw_calls++;
	frame->cost->triangles += draw->index_count / 3;
}

static void submit_draw(struct frame *frame, const struct draw *draw)
{
	static const mat4s in_the_world = GLMS_MAT4_IDENTITY_INIT;
	const struct draw_list *list = frame->list;
	const struct queue_item *const *items = &list->instances.items[draw->first_instance];
	const struct mesh *mesh = items[0]->mesh;

	if (!bind_draw(frame, draw, items[0]))
		return;
	if (skins_on_cpu(list->caps, mesh, items[0]->material))
		draw_instance(frame, draw, in_the_world.col, 1);
	else
		for (int i = 0; i < draw->instance_count; i++)
			draw_instance(frame, draw, queue_palette(&list->queue, items[i]), mesh->bones.count);
}

static void submit_draws(struct frame *frame, const struct pass *pass)
{
	for (int i = 0; i < pass->draw_count; i++)
		submit_draw(frame, &frame->list->draws.items[pass->first_draw + i]);
}

static void begin_pass(struct frame *frame, mat4s clip_from_world)
{
	frame->renderer->passes++;
	frame->clip_from_world = clip_from_world;
	mesh_cache_unbind_mesh(&frame->renderer->cache);
	renderer_set_state(frame->renderer, PLAIN_STATE);
}

/* A strip moves the viewport and not the projection, so that its pixels are those of the whole. */
static void begin_surface_pass(struct frame *frame, mat4s clip_from_world)
{
	const struct size whole = viewport_surface_size(frame->viewport);

	begin_pass(frame, clip_from_world);
	glViewport(0, -frame->viewport.strip.first, whole.width, whole.height);
}

static void shadow_map_finish(struct shadow_map *map)
{
	glDeleteFramebuffers(1, &map->framebuffer);
	glDeleteTextures(1, &map->texture);
	*map = (struct shadow_map){0};
}

void renderer_release_shadow_maps(struct renderer *renderer, int kept)
{
	for (int i = kept; i < SHADOW_MAPS; i++)
		if (renderer->shadow_maps[i].texture)
			shadow_map_finish(&renderer->shadow_maps[i]);
}

static bool shadow_map_init(struct shadow_map *map, struct error *error)
{
	map->texture = texture_allocate(GL_DEPTH_COMPONENT, GL_UNSIGNED_INT,
	                                (struct size){SHADOW_SIZE, SHADOW_SIZE});
	glBindTexture(GL_TEXTURE_2D, 0);
	map->framebuffer = framebuffer_create(GL_DEPTH_ATTACHMENT, map->texture);
	if (gl_check_framebuffer("a depth texture; set [render] shadows = off", error))
		return true;

	shadow_map_finish(map);
	return false;
}

/* Binds the first `count` maps for reading. If `maps` is NULL it unbinds them, for drawing. */
static void shadow_maps_bind(const struct shadow_map *maps, int count)
{
	for (int i = 0; i < count; i++) {
		glActiveTexture(GL_TEXTURE0 + FIRST_SHADOW_UNIT + i);
		glBindTexture(GL_TEXTURE_2D, maps ? maps[i].texture : 0);
	}
	glActiveTexture(GL_TEXTURE0);
}

static bool shadow_map_begin(struct shadow_map *map, struct error *error)
{
	if (!map->texture && !shadow_map_init(map, error))
		return false;

	glBindFramebuffer(GL_FRAMEBUFFER, map->framebuffer);
	glViewport(0, 0, SHADOW_SIZE, SHADOW_SIZE);
	glClearDepthf(1);
	glClear(GL_DEPTH_BUFFER_BIT);
	/* The outermost texels stay cleared, so that clamping leaves all beyond the map lit. */
	glEnable(GL_SCISSOR_TEST);
	glScissor(1, 1, SHADOW_SIZE - 2, SHADOW_SIZE - 2);
	glEnable(GL_POLYGON_OFFSET_FILL);
	glPolygonOffset(2.5f, 4);
	return true;
}

static void submit_shadows(struct frame *frame)
{
	const struct draw_list *list = frame->list;
	struct shadow_map *maps = frame->renderer->shadow_maps;

	shadow_maps_bind(NULL, list->shadow_layers.count);
	for (int layer = 0; layer < list->shadow_layers.count; layer++) {
		begin_pass(frame, list->shadow.clip_from_world);
		frame->failed = frame->failed || !shadow_map_begin(&maps[layer], frame->error);
		submit_draws(frame, &list->shadow_passes[layer]);
		glDisable(GL_SCISSOR_TEST);
		glDisable(GL_POLYGON_OFFSET_FILL);
		glBindFramebuffer(GL_FRAMEBUFFER, 0);
	}
	shadow_maps_bind(maps, list->shadow_layers.count);
}

void frame_begin_exposure(struct frame *frame, int exposure)
{
	struct renderer *renderer = frame->renderer;

	draw_list_build(&renderer->list, frame->view, exposure, frame->viewport, &renderer->caps);
	frame->list = &renderer->list;
	if (frame->list->shadow_layers.count > 0)
		submit_shadows(frame);
}

/* Clearing every buffer first saves a tiled GPU from loading the last frame. */
void frame_draw_scene(struct frame *frame, vec2s jitter)
{
	const struct render_options *render = &frame->view->render;

	begin_surface_pass(frame, frame->list->background.clip_from_world);
	glClearColor(render->background.x, render->background.y, render->background.z, 1);
	glClearDepthf(render->depth_clear);
	glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
	if (render->viewport.width > 0 || render->scissor.width > 0) {
		const struct rectangle box =
			viewport_scissor(frame->viewport, camera_visible_part(frame->view));
		glEnable(GL_SCISSOR_TEST);
		glScissor((GLint)box.x, (GLint)box.y, (GLsizei)box.width, (GLsizei)box.height);
	}
	submit_draws(frame, &frame->list->background.pass);
	begin_pass(frame, draw_list_clip_from_world(frame->list, jitter));
	submit_draws(frame, &frame->list->color_pass);
	glDisable(GL_SCISSOR_TEST);
	dynamic_vertices_end_picture(&frame->renderer->dynamic_vertices);
}

/* The quad is `side` wide in clip space. */
static void draw_quad(struct frame *frame, GLuint texture, float opacity, float side)
{
	const struct material material = material_flat(GLMS_VEC3_ONE, opacity);
	const struct queue_item item = {frame->renderer->quad, &material};
	const struct draw draw = {
		draw_state_for(&material, &frame->view->render, false),
		{.texture_units = 1, .plain_texture = true, .maps[SLOT_COLOR].unit = 1},
		.index_count = item.mesh->indices.count};
	const struct size target = viewport_strip_size(frame->viewport);

	begin_pass(frame, GLMS_MAT4_IDENTITY);
	glViewport(0, 0, target.width, target.height);
	glBindTexture(GL_TEXTURE_2D, texture);
	if (bind_draw(frame, &draw, &item))
		draw_instance(frame, &draw, glms_scale_make(VEC3(side, side, 1)).col, 1);
}

void frame_draw_texture(struct frame *frame, GLuint texture, float opacity)
{
	draw_quad(frame, texture, opacity, 2);
}

/* Makes the driver let go of the textures that were last sampled. Until then their memory stays
 * allocated, and VC4 starts a GPU job for each draw to one of them, such as each shadow caster.
 * Mesa tells the driver of a change of textures only when a program samples one. So this draws with
 * such a program, though no pixels, and the draw is no part of the scene's cost. */
static void release_textures(struct frame *frame)
{
	const struct frame_cost cost = *frame->cost;

	draw_quad(frame, 0, 1, 0);
	*frame->cost = cost;
}

void frame_draw(struct frame *frame)
{
	*frame->cost = (struct frame_cost){0};
	frame->shader_time = shader_time(frame->view->scene);
	if (scene_is_accumulated(frame->view->scene)) {
		frame_accumulate(frame);
	} else {
		frame_begin_exposure(frame, 0);
		frame_draw_scene(frame, GLMS_VEC2_ZERO);
	}
	if (frame->failed)
		return;
	begin_surface_pass(frame, viewport_pixel_projection(frame->viewport));
	submit_draws(frame, &frame->list->sprite_pass);
	if (frame->renderer->caps.holds_textures)
		release_textures(frame);
	frame_discard_depth(frame);
}
