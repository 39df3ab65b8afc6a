/* Draws a frame's passes in their order: the shadow maps, the scene and then the overlays. */
#include "render/renderer_private.h"
#include "scene/camera.h"

static struct area surface_area(const struct frame *frame)
{
	const struct size size = viewport_strip_size(frame->target.viewport);
	return (struct area){0, 0, size.width, size.height};
}

static struct area scene_area(const struct frame *frame)
{
	const struct render_options *render = &frame->view->render;
	if (render->viewport.width <= 0 && render->scissor.width <= 0)
		return surface_area(frame);

	const struct rectangle box =
		viewport_scissor(frame->target.viewport, camera_visible_part(frame->view));
	return (struct area){(int)box.x, (int)box.y, (int)(box.x + box.width),
	                     (int)(box.y + box.height)};
}

/* The mean of several exposures is not in the surface when the next one is drawn. */
static bool tracks_damage(const struct frame *frame)
{
	return frame->view->render.partial_redraw && !scene_is_accumulated(frame->view->scene);
}

static const struct redraw *surface_redraw(const struct frame *frame)
{
	return tracks_damage(frame) ? &frame->target.damage->surface : &whole_redraw;
}

/* A strip moves the viewport and not the projection, so that its pixels are those of the whole. */
static void use_surface_viewport(const struct frame *frame)
{
	const struct size whole = viewport_surface_size(frame->target.viewport);
	glViewport(0, -frame->target.viewport.strip.first, whole.width, whole.height);
}

static void begin_surface_pass(struct frame *frame, mat4s clip_from_world, struct area limit)
{
	use_surface_viewport(frame);
	frame_begin_pass(frame, clip_from_world, surface_redraw(frame), limit);
}

void frame_begin_exposure(struct frame *frame, int exposure)
{
	struct renderer *renderer = frame->renderer;
	struct damage_tracker *tracker = frame->target.damage;

	draw_list_build(&renderer->list, frame->view, exposure, frame->target.viewport,
	                &renderer->caps);
	frame->list = &renderer->list;

	const int maps = frame->list->shadow_layers.count;
	if (tracks_damage(frame))
		damage_tracker_update(tracker, frame->list,
		                      (struct target_contents){frame->target.buffer_age,
		                                               view_wants_msaa(frame->view),
		                                               shadow_maps_hold(renderer, maps, tracker),
		                                               renderer->textures.epoch});
	else
		damage_tracker_reset(tracker);
	if (maps > 0)
		frame_draw_shadow_maps(frame, tracks_damage(frame) ? tracker : NULL);
}

/* A draw and glClear may round a colour differently. */
static vec3s in_eight_bits(vec3s color)
{
	for (int i = 0; i < 3; i++)
		color.raw[i] = roundf(UINT8_MAX * color.raw[i]) / UINT8_MAX;
	return color;
}

void frame_draw_scene(struct frame *frame, vec2s jitter)
{
	const struct render_options *render = &frame->view->render;
	const struct pass *passes = frame->list->passes;

	use_surface_viewport(frame);
	frame_clear(frame, surface_redraw(frame),
	            GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT,
	            in_eight_bits(render->background), render->depth_clear);
	begin_surface_pass(frame, passes[PASS_BACKGROUND].clip_from_world, scene_area(frame));
	frame_submit_pass(frame, &passes[PASS_BACKGROUND]);
	begin_surface_pass(frame, draw_list_clip_from_world(frame->list, jitter), scene_area(frame));
	frame_submit_pass(frame, &passes[PASS_COLOR]);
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
	const struct area all = surface_area(frame);

	glViewport(0, 0, all.right, all.top);
	frame_begin_pass(frame, GLMS_MAT4_IDENTITY, surface_redraw(frame), all);
	glBindTexture(GL_TEXTURE_2D, texture);
	frame_submit_item(frame, &draw, &item, glms_scale_make(VEC3(side, side, 1)));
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

	const struct pass *sprites = &frame->list->passes[PASS_SPRITES];
	begin_surface_pass(frame, sprites->clip_from_world, surface_area(frame));
	frame_submit_pass(frame, sprites);
	frame->cost->redrawn = redraw_share(surface_redraw(frame));
	if (frame->renderer->caps.holds_textures)
		release_textures(frame);
	frame_discard_depth(frame);
}
