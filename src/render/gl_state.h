/* Sets GL's culling, depth, stencil and blend state, and skips the calls that would change nothing.
 */
#pragma once

#include "frame/draw_state.h"

/* Sets the state that differs from `current`, or all of it if `current` is NULL. */
void gl_state_apply(const struct draw_state *current, const struct draw_state *wanted);
