/* Culling, depth, stencil and blending state, set only where it changes. */
#pragma once

#include <GLES2/gl2.h>

#include "scene/material.h"

/* Outlines and blended paths mark the pixels that they must not draw again. */
enum { STENCIL_USER_BITS = 0x0f, STENCIL_MARK_BITS = 0xf0 };

/* GL_NONE as a face or a function turns that stage off. */
struct draw_state {
	GLenum cull, front_face;
	GLenum depth_func;
	bool depth_write, color_write;
	enum blend blend;

	struct stencil_state {
		GLenum func;
		GLuint reference, compared, written; /* the last two are masks */
		bool even_if_hidden;
	} stencil;
};

/* For depth passes, and for clearing. */
#define PLAIN_STATE \
	((struct draw_state){GL_NONE, GL_CCW, GL_LEQUAL, true, true, BLEND_OFF, {.written = 0xff}})

/* A mirroring transform reverses winding, which must not turn a thing inside out. */
struct draw_state state_for(const struct material *material, const struct render_options *render,
                            bool mirrored);

/* With no `current` state, sets all of it. */
void state_apply(const struct draw_state *current, const struct draw_state *wanted);
