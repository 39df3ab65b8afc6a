/* Builds a boxing ring or stands with a user's text. The text is typeset as an overlay's is, and
 * traced into the shape's own mesh, so it costs no texture, blending or further draw call. It is
 * apart from builtins.c so that the importer does not load the text libraries. */
#pragma once

#include "load/builtins.h"

/* Does what builtins_shape() does, for a geometry that has text. `font` is NULL for the default,
 * which must be installed. */
void lettered_shape(const struct geometry *geometry, const struct font *font,
                    struct drawable *drawable);
