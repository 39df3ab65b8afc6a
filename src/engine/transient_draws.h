/* Builds the per-frame draws that are not nodes: trails, the debug view and overlays. */
#pragma once

#include "engine/world.h"

/* Rebuilds the scene's transient draws and sprites from its world matrices. */
void transient_draws_build(struct world *world, struct size picture);
