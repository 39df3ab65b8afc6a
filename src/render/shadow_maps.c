/* Keeps the shadow maps from frame to frame, and draws what has changed in them. */
#include <GLES3/gl3.h>

#include "render/gl_check.h"
#include "render/renderer_private.h"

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

/* Makes the map's texture, unless it has one with such depths. */
static bool shadow_map_allocate(struct shadow_map *map, int depth_bytes, struct error *error)
{
	if (map->depth_bytes == depth_bytes)
		return true;

	shadow_map_finish(map);
	map->depth_bytes = depth_bytes;
	map->texture =
		texture_allocate(GL_DEPTH_COMPONENT, depth_bytes == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT,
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

/* A user's shader is GLSL ES 1.00, and so reads plain depths even on GLES 3. */
static void set_sampler(struct shadow_map *map, int index, bool compares)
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

void shadow_maps_set_samplers(struct renderer *renderer, const struct variant *variant)
{
	for (int i = 0; variant->shadow && i <= variant->faded_shadows; i++)
		set_sampler(&renderer->shadow_maps[i], i, variant->gles3);
}

bool shadow_maps_hold(const struct renderer *renderer, int count,
                      const struct damage_tracker *tracker)
{
	for (int i = 0; i < count; i++)
		if (renderer->shadow_maps[i].tracker != tracker)
			return false;
	return true;
}

/* The outermost texels stay cleared, so that clamping leaves all beyond the map lit. */
static void draw_map(struct frame *frame, const struct shadow_map *map, const struct pass *pass,
                     const struct redraw *redraw)
{
	glBindFramebuffer(GL_FRAMEBUFFER, map->framebuffer);
	glViewport(0, 0, SHADOW_SIZE, SHADOW_SIZE);
	frame_clear(frame, redraw, GL_DEPTH_BUFFER_BIT, GLMS_VEC3_ZERO, 1);
	frame_begin_pass(frame, pass->clip_from_world, redraw,
	                 (struct area){1, 1, SHADOW_SIZE - 1, SHADOW_SIZE - 1});
	glEnable(GL_POLYGON_OFFSET_FILL);
	glPolygonOffset(2.5f, 4);
	frame_submit_pass(frame, pass);
	glDisable(GL_POLYGON_OFFSET_FILL);
}

/* The depths' size follows from the shadow view, so a map that changes it is redrawn whole. */
void frame_draw_shadow_maps(struct frame *frame, const struct damage_tracker *tracker)
{
	const struct draw_list *list = frame->list;
	struct shadow_map *maps = frame->renderer->shadow_maps;
	const int depth_bytes = list->shadow.fits_16_bits && list->caps->gles3 ? 2 : 4;

	shadow_maps_bind(NULL, list->shadow_layers.count);
	for (int layer = 0; layer < list->shadow_layers.count; layer++) {
		frame->failed =
			frame->failed || !shadow_map_allocate(&maps[layer], depth_bytes, frame->error);
		if (!frame->failed)
			draw_map(frame, &maps[layer], &list->passes[PASS_SHADOW + layer],
			         tracker ? &tracker->shadow_maps[layer] : &whole_redraw);
		maps[layer].tracker = tracker;
		glBindFramebuffer(GL_FRAMEBUFFER, 0);
	}
	shadow_maps_bind(maps, list->shadow_layers.count);
}
