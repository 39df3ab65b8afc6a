/* Finds the node and the triangle under a pixel, by ray casting on the CPU. */
#pragma once

#include "scene/view.h"

struct hit {
	int node;     /* On a figure, the joint that moves that spot most. NO_NODE is the background. */
	int triangle; /* An index that counts through all of the node's or the figure's meshes. */
	vec3s position;
	int material; /* An index into the materials of the figure's model, or NO_MATERIAL. */
};

/* Hits only what would be drawn there: it respects culling, the near and far planes, clip planes,
 * the viewport, the scissor and alpha cut-outs. Strokes, overlays and surfaces that only show
 * shadows are not hit. */
struct hit view_pick(const struct view *view, vec2s pixel);
