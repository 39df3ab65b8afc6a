#include "render/shadow_map.h"

#include "frame/shadow_view.h"
#include "render/gl_check.h"
#include "render/textures.h"

void shadow_map_finish(struct shadow_map *map)
{
	glDeleteFramebuffers(1, &map->framebuffer);
	glDeleteTextures(1, &map->texture);
	*map = (struct shadow_map){0};
}

static bool create_map(struct shadow_map *map, struct error *error)
{
	map->texture = texture_allocate(GL_DEPTH_COMPONENT, GL_UNSIGNED_INT,
	                                (struct size){SHADOW_SIZE, SHADOW_SIZE});
	glBindTexture(GL_TEXTURE_2D, 0);
	glGenFramebuffers(1, &map->framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, map->framebuffer);
	glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, map->texture, 0);
	if (gl_check_framebuffer("a depth texture; set [render] shadows = off", error))
		return true;

	shadow_map_finish(map);
	return false;
}

void shadow_maps_bind(const struct shadow_map *maps, int count)
{
	for (int i = 0; i < count; i++) {
		glActiveTexture(GL_TEXTURE0 + FIRST_SHADOW_UNIT + i);
		glBindTexture(GL_TEXTURE_2D, maps ? maps[i].texture : 0);
	}
	glActiveTexture(GL_TEXTURE0);
}

bool shadow_map_begin(struct shadow_map *map, struct error *error)
{
	if (!map->texture && !create_map(map, error))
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

void shadow_map_end(void)
{
	glDisable(GL_SCISSOR_TEST);
	glDisable(GL_POLYGON_OFFSET_FILL);
	glBindFramebuffer(GL_FRAMEBUFFER, 0);
}
