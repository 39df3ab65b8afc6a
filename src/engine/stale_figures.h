/* Shows that a figure's data has stopped arriving: the figure turns translucent and gets a
 * label. */
#pragma once

#include "engine/world.h"
#include "scene/view.h"

#define STALE_OPACITY 0.35f

/* Updates the materials of figures that have turned stale or fresh. Returns whether any had. */
bool stale_update_appearance(struct world *world);

/* Adds the labels to the scene's sprites. */
void stale_add_labels(struct world *world, struct view *view);
