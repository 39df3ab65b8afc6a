/* How a figure shows that its data has stopped coming: it pales, and wears a label. */
#pragma once

#include "engine/world.h"

#define STALE_OPACITY 0.35f

/* Dresses anew each figure that has gone stale or fresh. Returns whether there was one. */
bool stale_update_appearance(struct world *world);

/* Adds the labels to the scene's sprites. */
void stale_add_labels(struct world *world, struct size picture);
