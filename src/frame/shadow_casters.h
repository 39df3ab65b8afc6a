/* Decides which shadow map each shadow caster goes into, and what region the maps must cover. */
#pragma once

#include "frame/render_queue.h"

/* A depth map cannot hold an opacity. So faded casters go into further maps, one for each of the
 * highest opacities, whose shadows are that much weaker. Any fainter caster is dithered into the
 * last. */
enum { FADED_SHADOW_MAPS = 2, SHADOW_MAPS = 1 + FADED_SHADOW_MAPS };

struct shadow_layers {
	int count;                    /* It is at least 1, for the opaque casters. */
	float opacities[SHADOW_MAPS]; /* They descend from 1. */
};

struct shadow_layers casters_layers(const struct scene *scene);

/* Returns the index of the layer for a caster of that opacity. */
int shadow_layers_find(const struct shadow_layers *layers, float opacity);

struct bounds casters_bounds(const struct queue *queue);

/* Returns the region on which a directional light's shadow map should spend its texels. The light
 * travels along `direction`, and `view` is the camera's frustum. There must be a caster. */
struct bounds casters_focus(const struct queue *queue, vec3s direction, vec3s eye,
                            const struct frustum *view);
