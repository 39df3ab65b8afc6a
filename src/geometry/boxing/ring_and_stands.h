/* Builds the boxing ring and the stands around it, in metres, with the canvas at y = 0. */
#pragma once

#include "geometry/mesh_builder.h"
#include "geometry/trace.h"

/* Both shapes take `lettering` of any size and up to this many pieces, or NULL for RINGSIDE. */
enum { VENUE_MAX_TRAPEZOIDS = 2400 };

/* The canvas takes the material's color. The red corner is at -X, -Z and the blue one opposite.
 * `pbr` gives it cushioned pads and a finish that suits physically based shading. */
void venue_build_ring(struct mesh_builder builder, const struct tracing *lettering, bool pbr);

/* Builds tiers of spectators on four sides. Draw them unlit: their lighting is baked. */
void venue_build_stands(struct mesh_builder builder, const struct tracing *lettering);
