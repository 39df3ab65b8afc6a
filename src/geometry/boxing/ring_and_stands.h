/* Builds the boxing ring and the stands around it, in metres, with the canvas at y = 0. */
#pragma once

#include "geometry/mesh_builder.h"

/* The canvas takes the material's color. The red corner is at -X, -Z and the blue one opposite. */
void venue_build_ring(struct mesh_builder builder);

/* Builds tiers of spectators on four sides. Draw them unlit: their lighting is baked. */
void venue_build_stands(struct mesh_builder builder);
