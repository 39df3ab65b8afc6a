/* A Pango backend over fonts that have been chosen already. Pango's own backends cannot take a font
 * from memory, load fontconfig for every text, and obey the machine's rules. */
#pragma once

#include <pango/pango.h>

#include "load/text/font_fallback.h"

/* Returns a new layout of the text in its fonts, with FONT_EM of Pango's units to the em. The runs
 * must outlast it. */
PangoLayout *font_map_create_layout(const struct font_runs *runs);

/* Returns the font of an item in such a layout. */
const struct font *font_map_font_of(const PangoItem *item);
