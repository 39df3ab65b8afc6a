#include "render/raster.h"

/* 0 is "auto" in each of these enums. */
static int chosen(int by_node, int by_scene, int otherwise)
{
	return by_node ? by_node : by_scene ? by_scene : otherwise;
}

bool raster_fronts_are_clockwise(const struct render_options *scene,
                                 const struct material *material)
{
	return chosen(material->raster.front_face, scene->raster.front_face, WINDING_CCW) == WINDING_CW;
}

struct raster_state raster_for(const struct render_options *scene, const struct material *material,
                               bool mirrored)
{
	static const GLenum faces[] = {
		[CULL_BACK] = GL_BACK, [CULL_FRONT] = GL_FRONT, [CULL_NONE] = GL_NONE};
	const struct raster *own = &material->raster, *all = &scene->raster;
	const bool blend = material->opacity < 1;
	const bool tests = chosen(own->depth_test, all->depth_test, TOGGLE_ON) == TOGGLE_ON;
	const int func = chosen(own->depth_func, all->depth_func, DEPTH_LEQUAL);

	return (struct raster_state){
		.cull =
			faces[chosen(own->cull, all->cull, material->back_color.given ? CULL_NONE : CULL_BACK)],
		.front_face = raster_fronts_are_clockwise(scene, material) != mirrored ? GL_CW : GL_CCW,
		.depth_func = tests ? GL_NEVER + func - DEPTH_NEVER : GL_NONE,
		.depth_write =
			chosen(own->depth_write, blend ? TOGGLE_OFF : all->depth_write, TOGGLE_ON) == TOGGLE_ON,
		.blend = blend,
	};
}

static bool set_enabled(GLenum capability, bool enabled)
{
	(enabled ? glEnable : glDisable)(capability);
	return enabled;
}

void raster_apply(const struct raster_state *current, struct raster_state wanted)
{
	if ((!current || current->cull != wanted.cull) && set_enabled(GL_CULL_FACE, wanted.cull))
		glCullFace(wanted.cull);
	if ((!current || current->depth_func != wanted.depth_func) &&
	    set_enabled(GL_DEPTH_TEST, wanted.depth_func))
		glDepthFunc(wanted.depth_func);
	if ((!current || current->blend != wanted.blend) && set_enabled(GL_BLEND, wanted.blend))
		glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
	if (!current || current->front_face != wanted.front_face)
		glFrontFace(wanted.front_face);
	if (!current || current->depth_write != wanted.depth_write)
		glDepthMask(wanted.depth_write);
}
