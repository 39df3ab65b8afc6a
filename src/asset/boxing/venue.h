/* The ring and the stands around it, in metres, with the canvas at y = 0. */
#pragma once

#include "asset/sculpt.h"

#define VENUE_FLOOR (-0.9f)

/* The canvas takes the material's color. The red corner is at -X, -Z and the blue one opposite. */
void venue_sculpt_ring(struct sculptor sculptor);

/* Tiers of spectators on all four sides, with their light painted on: draw them unlit. */
void venue_sculpt_stands(struct sculptor sculptor);

/* RINGSIDE, centred in the XY plane. */
void venue_sculpt_name(struct sculptor sculptor, float height);
