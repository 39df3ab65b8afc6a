/* Decides which shadow map each shadow caster goes into, and what region the maps cover. */
#pragma once

#include "frame/lighting.h"
#include "frame/render_queue.h"

enum { SHADOW_SIZE = 1024 };

#define NORMAL_BIAS_TEXELS 1.8f

/* A depth map cannot hold an opacity. So faded casters go into further maps, one for each of the
 * highest opacities, whose shadows are that much weaker. Any fainter caster is dithered into the
 * last. */
enum { FADED_SHADOW_MAPS = 2, SHADOW_MAPS = 1 + FADED_SHADOW_MAPS };

struct shadow_layers {
	int count;                    /* It is at least 1, for the opaque casters. */
	float opacities[SHADOW_MAPS]; /* They descend from 1. */
};

struct shadow_view {
	mat4s clip_from_world;
	mat4s map_from_world; /* It gives the depth, and texels from the first texel's centre. */
	vec4s light;          /* The light's position or, with w = 0, the direction to it. */
	vec2s normal_bias;    /* A fixed offset, and one for each metre from the light. */
	bool fits_16_bits;    /* Such a depth is precise to a small part of a texel's width. */
};

struct shadow_layers shadow_layers_of(const struct scene *scene);

/* The queue must have a caster. */
struct shadow_view shadow_view_fit(const struct lighting *lighting, const struct queue *queue,
                                   const struct frustum *camera);
