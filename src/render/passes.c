/* Draws a picture by forward rendering, in passes: shadow maps, opaque items, stencil outlines,
 * transparent items and overlays. */
#include "render/frame.h"
#include "scene/camera.h"

static bool is_mirrored(const struct frame *frame, const struct queue_item *item)
{
	return item->mirrored != frame->view_mirrors;
}

static struct draw_state state_of(const struct frame *frame, const struct queue_item *item)
{
	struct draw_state state =
		state_for(item->material, &frame->scene->render, is_mirrored(frame, item));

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
		state.depth_func = GL_EQUAL;
	}
	return state;
}

/* Returns a value that no pixel has in the stencil buffer's mark bits. Marks run from 1 to 15, and
 * then start again on a cleared buffer. */
static GLuint next_mark(struct frame *frame)
{
	if (frame->marks > 0 && frame->marks % 15 == 0) {
		glStencilMask(STENCIL_MARK_BITS);
		glClear(GL_STENCIL_BUFFER_BIT);
		glStencilMask(frame->renderer->state.stencil.written);
	}
	return (GLuint)(frame->marks++ % 15 + 1) << 4;
}

/* Returns a stencil state that draws no pixel twice. */
static struct stencil_state once_a_pixel(GLuint mark)
{
	return (struct stencil_state){GL_NOTEQUAL, mark, STENCIL_MARK_BITS, STENCIL_MARK_BITS};
}

/* A fade's depth prepass uses the same program as its colour pass, so their depths are equal. */
static void draw_item(struct frame *frame, struct queue_item *item)
{
	struct draw_state state = state_of(frame, item);

	/* The strokes of a path overlap at its joins. */
	if (item->mesh->is_path && state.blend != BLEND_OFF && !state.stencil.func)
		state.stencil = once_a_pixel(next_mark(frame));

	/* Both sides of a transparent item show, so its back faces are drawn first. */
	if (state.blend == BLEND_NORMAL && state.cull == GL_NONE && !item->mesh->strokes &&
	    item->fade_step == FADE_NONE) {
		state.cull = GL_FRONT;
		frame_draw(frame, item, state, NULL);
		state.cull = GL_BACK;
	}
	frame_draw(frame, item, state, NULL);
}

/* Marks the silhouette in the stencil buffer, or draws offset copies of the item all round it.
 * Unlike an inverted hull, that leaves no gaps at sharp corners. */
static void draw_outline(struct frame *frame, struct queue_item *item, GLuint mark, bool marking)
{
	const struct material *material = item->material;
	const int directions = material->outline > 3 ? 16 : 8;
	const bool fades = material_fades(material) && !marking;
	struct draw_state state = state_for(material, &frame->scene->render, is_mirrored(frame, item));

	state.blend = fades ? BLEND_NORMAL : BLEND_OFF;
	state.color_write = !marking;
	state.depth_write = !marking && !fades;
	state.stencil = once_a_pixel(mark);
	if (marking)
		state.stencil = (struct stencil_state){GL_ALWAYS, mark, 0, STENCIL_MARK_BITS, true};
	else if (!fades)
		state.stencil.written = 0;

	for (int i = 0; i < (marking ? 1 : directions); i++) {
		const float angle = 2 * GLM_PIf * (float)i / (float)directions,
					reach = marking ? 0 : material->outline;
		frame_draw(frame, item, state,
		           &(struct flat_override){material->outline_color,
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

/* A figure's meshes share one outline. */
static void draw_node_outline(struct frame *frame, struct queue_item *items, int count)
{
	if (items->material->outline == 0)
		return;

	const GLuint mark = next_mark(frame);
	for (int pass = 0; pass < 2; pass++)
		for (int i = 0; i < count; i++)
			if (items[i].fade_step != FADE_PREPASS)
				draw_outline(frame, &items[i], mark, pass == 0);
}

static void draw_opaque_outlines(struct frame *frame, struct queue_item *items, int count)
{
	for (int first = 0, length = 0; first < count; first += length) {
		length = count_of_node(items + first, count - first);
		if (!material_fades(items[first].material))
			draw_node_outline(frame, items + first, length);
	}
}

/* An outline that fades is blended too, so it takes its node's place in the order. */
static void draw_blended(struct frame *frame, struct queue_item *items, int count)
{
	for (int first = 0, length = 0; first < count; first += length) {
		length = count_of_node(items + first, count - first);
		if (material_fades(items[first].material))
			draw_node_outline(frame, items + first, length);
		for (int i = first; i < first + length; i++)
			if (frame_sees(frame, &items[i]))
				draw_item(frame, &items[i]);
	}
}

/* Rotates the projection by swapping rows, which is exact where sines and cosines are not. */
static mat4s turn_clockwise(mat4s projection, int quarter_turns)
{
	for (int turn = 0; turn < quarter_turns; turn++) {
		for (int column = 0; column < 4; column++) {
			const vec4s old = projection.col[column];
			projection.col[column] = (vec4s){{old.y, -old.x, old.z, old.w}};
		}
	}
	return projection;
}

/* Returns the matrix from pixels, with y upwards from the top left corner, to clip space. */
static mat4s pixel_projection(struct viewport viewport)
{
	return turn_clockwise(
		glms_ortho(0, (float)viewport.size.width, (float)-viewport.size.height, 0, -1, 1),
		viewport.quarter_turns);
}

static void begin_scissor(const struct frame *frame)
{
	const struct rectangle part = camera_visible_part(frame->scene, frame->viewport.size);
	const struct size surface = frame_surface_size(frame);
	const mat4s to_clip = pixel_projection(frame->viewport);
	const struct bounds box =
		bounds_transform((struct bounds){VEC3(part.x, -part.y - part.height, 0),
	                                     VEC3(part.x + part.width, -part.y, 0)},
	                     &to_clip);
	const vec3s half = VEC3((float)surface.width / 2, (float)surface.height / 2, 0);
	const vec3s corner = glms_vec3_mul(glms_vec3_adds(box.min, 1), half),
				size = glms_vec3_mul(glms_vec3_sub(box.max, box.min), half);

	glEnable(GL_SCISSOR_TEST);
	glScissor((GLint)lroundf(corner.x), (GLint)lroundf(corner.y) - frame->viewport.strip.first,
	          (GLsizei)lroundf(size.x), (GLsizei)lroundf(size.y));
}

/* Before Mesa 23.2, V3D's driver misplaces a viewport whose centre lies below zero. */
bool renderer_draws_strips(const struct renderer *renderer)
{
	const char *mesa = strstr((const char *)glGetString(GL_VERSION), "Mesa ");
	return renderer->gpu != GPU_V3D || (mesa && strverscmp(mesa, "Mesa 23.2") >= 0);
}

/* A strip moves the viewport and not the projection, so that its pixels are those of the whole. */
static void set_viewport(const struct frame *frame)
{
	const struct size whole = frame_surface_size(frame);
	glViewport(0, -frame->viewport.strip.first, whole.width, whole.height);
}

static mat4s camera_clip_from_world(const struct frame *frame, vec2s jitter)
{
	const struct size size = frame->viewport.size;
	const mat4s aside = glms_translate_make(
		VEC3(2 * jitter.x / (float)size.width, 2 * jitter.y / (float)size.height, 0));
	const mat4s projection = glms_mat4_mul(aside, camera_projection(frame->scene, size));

	return glms_mat4_mul(turn_clockwise(projection, frame->viewport.quarter_turns), frame->view);
}

/* Clearing every buffer first saves a tiled GPU from loading the last frame. */
static void begin_picture(struct frame *frame, mat4s clip_from_world)
{
	const struct render_options *render = &frame->scene->render;

	frame_begin_pass(frame, clip_from_world);
	set_viewport(frame);
	frame->marks = 0;
	glClearColor(render->background.x, render->background.y, render->background.z, 1);
	glClearDepthf(render->depth_clear);
	glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
	if (render->viewport.width > 0 || render->scissor.width > 0)
		begin_scissor(frame);
}

void frame_draw_scene(struct frame *frame, vec2s jitter)
{
	struct queue *queue = &frame->renderer->queue;

	frame->view = camera_view(frame->scene);
	frame->view_mirrors = mat4_mirrors(frame->view);
	const mat4s clip_from_world = camera_clip_from_world(frame, jitter);

	queue_fill(queue, frame->scene, frame->view);
	if (frame->scene->render.lod != TOGGLE_OFF)
		queue_choose_levels(queue, clip_from_world, frame_surface_size(frame));
	lighting_gather(&frame->lighting, frame->scene);
	frame_draw_shadows(frame, clip_from_world);

	begin_picture(frame, clip_from_world);
	array_for_each(item, &queue->opaque)
		if (frame_sees(frame, item) && !frame_repeat(frame, item))
			draw_item(frame, item);
	if (queue->any_outline) {
		draw_opaque_outlines(frame, queue->opaque.items, queue->opaque.count);
		draw_opaque_outlines(frame, queue->transparent.items, queue->transparent.count);
	}
	draw_blended(frame, queue->transparent.items, queue->transparent.count);
	glDisable(GL_SCISSOR_TEST);
	dynamic_vertices_end_picture(&frame->renderer->dynamic_vertices);
}

void frame_draw_sprites(struct frame *frame)
{
	frame_begin_pass(frame, pixel_projection(frame->viewport));
	set_viewport(frame);
	array_for_each(sprite, &frame->scene->sprites) {
		struct queue_item item = queue_item_for_transient(&frame->renderer->queue, sprite);
		frame_draw(frame, &item, state_for(&sprite->material, &frame->scene->render, false), NULL);
	}
}
