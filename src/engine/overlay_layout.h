/* Lays out a 2D overlay as screen-space sprites: anchored, scaled, rotated and snapped to
 * pixels. */
#pragma once

#include "engine/world.h"

/* Adds the overlay's background, image and text to the view's sprites, in that order. */
void overlay_layout(struct world *world, const struct placed_overlay *placed, struct view *view);

/* Returns the typesetting request for an overlay's text, at `zoom` picture pixels to each of its
 * own. */
struct text_request overlay_text_request(const struct overlay *overlay, const struct font *font,
                                         float zoom);
