/* The ring and the stands around it, in metres, with the canvas at y = 0. */
#pragma once

#include "geometry/mesh_builder.h"

#define VENUE_FLOOR (-0.9f)

/* The canvas takes the material's color. The red corner is at -X, -Z and the blue one opposite. */
void venue_build_ring(struct mesh_builder builder);

/* Tiers of spectators on all four sides, with their light painted on: draw them unlit. */
void venue_build_stands(struct mesh_builder builder);

/* RINGSIDE, centred in the XY plane. */
void venue_build_name(struct mesh_builder builder, float height);
