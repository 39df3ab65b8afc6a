#include "render/gl_state.h"

static GLenum comparison(enum depth_func func)
{
	return func == DEPTH_AUTO ? GL_ALWAYS : GL_NEVER + func - DEPTH_NEVER;
}

/* GL has one stencil reference, so an item that both tests and writes writes the tested value. */
static struct stencil_state stencil_for(const struct stencil *stencil)
{
	if (stencil->write == 0 && stencil->test == DEPTH_AUTO)
		return PLAIN_STATE.stencil;
	return (struct stencil_state){
		.func = comparison(stencil->test),
		.reference = (GLuint)(stencil->test == DEPTH_AUTO ? stencil->write : stencil->reference),
		.compared = STENCIL_USER_BITS,
		.written = stencil->write > 0 ? STENCIL_USER_BITS : 0,
	};
}

struct draw_state state_for(const struct material *material, const struct render_options *render,
                            bool mirrored)
{
	static const GLenum faces[] = {
		[CULL_BACK] = GL_BACK, [CULL_FRONT] = GL_FRONT, [CULL_NONE] = GL_NONE};
	const struct raster raster = material_raster(material, render);

	return (struct draw_state){
		.cull = faces[raster.cull],
		.front_face = (raster.front_face == WINDING_CW) != mirrored ? GL_CW : GL_CCW,
		.depth_func = raster.depth_test == TOGGLE_ON ? comparison(raster.depth_func) : GL_NONE,
		.depth_write = raster.depth_write == TOGGLE_ON,
		.color_write = material->color_write,
		.blend = material_blend(material),
		.stencil = stencil_for(&material->stencil),
	};
}

static bool set_enabled(GLenum capability, bool enabled)
{
	(enabled ? glEnable : glDisable)(capability);
	return enabled;
}

/* For all but the normal mode, the shader's colour is premultiplied. */
static void apply_blend(enum blend blend)
{
	static const GLenum factors[][2] = {
		[BLEND_NORMAL] = {GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA},
		[BLEND_ADD] = {GL_ONE, GL_ONE},
		[BLEND_MULTIPLY] = {GL_DST_COLOR, GL_ONE_MINUS_SRC_ALPHA},
		[BLEND_SCREEN] = {GL_ONE, GL_ONE_MINUS_SRC_COLOR},
	};
	if (set_enabled(GL_BLEND, blend != BLEND_OFF))
		glBlendFunc(factors[blend][0], factors[blend][1]);
}

static void apply_stencil(const struct stencil_state *stencil)
{
	glStencilMask(stencil->written);
	if (set_enabled(GL_STENCIL_TEST, stencil->func)) {
		glStencilFunc(stencil->func, (GLint)stencil->reference, stencil->compared);
		glStencilOp(GL_KEEP, stencil->even_if_hidden ? GL_REPLACE : GL_KEEP, GL_REPLACE);
	}
}

void state_apply(const struct draw_state *current, const struct draw_state *wanted)
{
	if ((!current || current->cull != wanted->cull) && set_enabled(GL_CULL_FACE, wanted->cull))
		glCullFace(wanted->cull);
	if ((!current || current->depth_func != wanted->depth_func) &&
	    set_enabled(GL_DEPTH_TEST, wanted->depth_func))
		glDepthFunc(wanted->depth_func);
	if (!current || current->blend != wanted->blend)
		apply_blend(wanted->blend);
	if (!current || current->stencil.func || wanted->stencil.func)
		apply_stencil(&wanted->stencil);
	if (!current || current->front_face != wanted->front_face)
		glFrontFace(wanted->front_face);
	if (!current || current->depth_write != wanted->depth_write)
		glDepthMask(wanted->depth_write);
	if (!current || current->color_write != wanted->color_write)
		glColorMask(wanted->color_write, wanted->color_write, wanted->color_write,
		            wanted->color_write);
}
