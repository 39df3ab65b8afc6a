/* Builds the per-frame draws that are not nodes: trails, the debug view, labels and overlays. */
#pragma once

#include "engine/world.h"
#include "scene/view.h"

/* Adds the world's transient draws and sprites to a view of its scene. */
void transient_draws_build(struct world *world, struct view *view);
