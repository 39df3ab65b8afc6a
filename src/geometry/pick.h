/* What lies under a pixel, by a ray. */
#pragma once

#include "scene/scene.h"

struct hit {
	int node;     /* on a figure, the joint that moves that spot most; NO_NODE for the background */
	int triangle; /* counted through all of the node's or the figure's meshes */
	vec3s position;
};

/* Only what would be drawn there: it respects culling, the near and far planes, clip planes, the
 * viewport, the scissor and cut-outs. Strokes and overlays are not hit. */
struct hit scene_pick(const struct scene *scene, struct size picture, vec2s pixel);
