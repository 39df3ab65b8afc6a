/* Culling, depth and blending state, set only where it changes. */
#pragma once

#include <GLES2/gl2.h>

#include "scene/look.h"

struct raster_state {
	GLenum cull; /* GL_NONE culls nothing */
	GLenum front_face;
	GLenum depth_func; /* GL_NONE turns the test off */
	bool depth_write, blend;
};

/* For depth passes, and for clearing. */
#define RASTER_PLAIN ((struct raster_state){GL_NONE, GL_CCW, GL_LEQUAL, true, false})

bool raster_fronts_are_clockwise(const struct render_options *scene,
                                 const struct material *material);

/* A mirroring transform reverses winding, which must not turn a thing inside out. */
struct raster_state raster_for(const struct render_options *scene, const struct material *material,
                               bool mirrored);

/* With no `current` state, sets all of it. */
void raster_apply(const struct raster_state *current, struct raster_state wanted);
