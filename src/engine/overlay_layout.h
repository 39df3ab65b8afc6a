/* Places an overlay on the picture. */
#pragma once

#include "engine/world.h"

/* Adds its background, its image and its text to the scene's sprites, in that order. */
void overlay_layout(struct world *world, const struct placed_overlay *placed, struct size picture);

/* Returns how its text is set when each of its pixels is `zoom` of the picture's. */
struct text_request overlay_text_request(const struct overlay *overlay, const struct font *font,
                                         float zoom);
