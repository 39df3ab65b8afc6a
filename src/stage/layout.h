/* Places an overlay on the picture. */
#pragma once

#include "stage/exhibit.h"

/* Adds its background, its image and its text to the scene's sprites, in that order. */
void layout_overlay(struct exhibit *exhibit, const struct placed_overlay *placed,
                    struct size picture);
