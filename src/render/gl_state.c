/* Sets GL's culling, depth, stencil and blend state, and skips the calls that would change nothing.
 */
#include "render/renderer_private.h"

static GLenum comparison(enum depth_func func)
{
	return GL_NEVER + func - DEPTH_NEVER;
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
	if (set_enabled(GL_STENCIL_TEST, stencil->func)) {
		glStencilFunc(comparison(stencil->func), stencil->reference, stencil->compared);
		glStencilOp(GL_KEEP, stencil->even_if_hidden ? GL_REPLACE : GL_KEEP, GL_REPLACE);
	}
}

void renderer_set_state(struct renderer *renderer, struct draw_state wanted)
{
	const struct draw_state *current = renderer->has_state ? &renderer->state : NULL;

	if ((!current || current->cull != wanted.cull) &&
	    set_enabled(GL_CULL_FACE, wanted.cull != CULL_NONE))
		glCullFace(wanted.cull == CULL_BACK ? GL_BACK : GL_FRONT);
	if ((!current || current->depth_func != wanted.depth_func) &&
	    set_enabled(GL_DEPTH_TEST, wanted.depth_func))
		glDepthFunc(comparison(wanted.depth_func));
	if (!current || current->blend != wanted.blend)
		apply_blend(wanted.blend);
	if (!current || current->stencil.func || wanted.stencil.func)
		apply_stencil(&wanted.stencil);
	/* glClear obeys this mask even while the test is off. */
	if (!current || current->stencil.written != wanted.stencil.written)
		glStencilMask(wanted.stencil.written);
	if (!current || current->clockwise != wanted.clockwise)
		glFrontFace(wanted.clockwise ? GL_CW : GL_CCW);
	if (!current || current->depth_write != wanted.depth_write)
		glDepthMask(wanted.depth_write);
	if (!current || current->color_write != wanted.color_write)
		glColorMask(wanted.color_write, wanted.color_write, wanted.color_write, wanted.color_write);
	renderer->state = wanted;
	renderer->has_state = true;
}
