/* Describes the fixed-function state of a draw call: culling, depth, stencil and blending. */
#pragma once

#include "scene/material.h"

/* Outlines and blended paths use the high stencil bits to mark pixels not to be drawn again. */
enum { STENCIL_USER_BITS = 0x0f, STENCIL_MARK_BITS = 0xf0 };

/* As a depth or stencil function, this turns the test off. */
#define TEST_OFF DEPTH_AUTO

struct draw_state {
	enum cull cull;
	enum depth_func depth_func;
	bool clockwise, depth_write, color_write;
	bool clears_marks; /* The stencil buffer's mark bits are cleared first. */
	enum blend blend;

	struct stencil_state {
		enum depth_func func;
		uint8_t reference, compared, written; /* The last two are bit masks. */
		bool even_if_hidden;
	} stencil;
};

/* This is the state for depth passes and for clearing. */
#define PLAIN_STATE \
	((struct draw_state){ \
		CULL_NONE, DEPTH_LEQUAL, false, true, true, false, BLEND_OFF, {.written = 0xff}})

/* `mirrored` flips the front face, because a mirroring transform reverses the winding. */
struct draw_state draw_state_for(const struct material *material,
                                 const struct render_options *render, bool mirrored);
