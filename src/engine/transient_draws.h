/* What is drawn besides the nodes: trails, the debug view and overlays. */
#pragma once

#include "engine/world.h"

/* Makes the scene's pieces and sprites anew, from its world matrices. */
void transient_draws_build(struct world *world, struct size picture);
