/* Places an overlay on the picture. */
#pragma once

#include "stage/exhibit.h"

/* Adds its background, its image and its text to the scene's sprites, in that order. */
void layout_overlay(struct exhibit *exhibit, const struct placed_overlay *placed,
                    struct size picture);

/* Returns how its text is set when each of its pixels is `zoom` of the picture's. */
struct text_request layout_text_request(const struct overlay *overlay, const struct font *font,
                                        float zoom);
