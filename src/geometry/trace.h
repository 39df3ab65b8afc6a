/* Traces a bitmap's ink into trapezoids, so that it can be drawn as geometry. */
#pragma once

#include "scene/material.h"

/* Its corners run counter-clockwise from the bottom left, in the XY plane. */
struct trapezoid {
	vec3s corners[4];
};

/* Release it with g_free(tracing.trapezoids.items). It starts zeroed. */
struct tracing {
	ARRAY(struct trapezoid) trapezoids;
};

/* Adds the ink of a texture, which is wherever it is both opaque and bright. `place` is the
 * texture's rectangle, with Y upwards. Edges may stray sideways by `tolerance` texels. */
void trace_texture(struct tracing *tracing, const struct texture *texture, struct bounds place,
                   float tolerance);

struct bounds tracing_bounds(const struct tracing *tracing);
