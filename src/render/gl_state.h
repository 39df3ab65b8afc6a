/* Derives GL's culling, depth, stencil and blend state from a material, and sets what changed. */
#pragma once

#include <GLES2/gl2.h>

#include "scene/material.h"

/* Outlines and blended paths use the high stencil bits to mark pixels not to be drawn again. */
enum { STENCIL_USER_BITS = 0x0f, STENCIL_MARK_BITS = 0xf0 };

/* GL_NONE as a face or a function turns that stage off. */
struct draw_state {
	GLenum cull, front_face;
	GLenum depth_func;
	bool depth_write, color_write;
	enum blend blend;

	struct stencil_state {
		GLenum func;
		GLuint reference, compared, written; /* The last two are bit masks. */
		bool even_if_hidden;
	} stencil;
};

/* This is the state for depth passes and for clearing. */
#define PLAIN_STATE \
	((struct draw_state){GL_NONE, GL_CCW, GL_LEQUAL, true, true, BLEND_OFF, {.written = 0xff}})

/* `mirrored` flips the front face, because a mirroring transform reverses the winding. */
struct draw_state state_for(const struct material *material, const struct render_options *render,
                            bool mirrored);

/* Sets the state that differs from `current`, or all of it if `current` is NULL. */
void state_apply(const struct draw_state *current, const struct draw_state *wanted);
