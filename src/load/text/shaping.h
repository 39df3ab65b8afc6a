/* From characters to placed glyphs. Pango orders them by direction, shapes them and breaks the
 * lines. Lengths are pixels from the top left corner of the lines, with y downwards. */
#pragma once

#include "load/text/font_fallback.h"
#include "scene/overlay.h"

struct placed_glyph {
	const struct font *font; /* borrowed from the runs */
	unsigned id;
	double x, y;          /* of its origin */
	struct rectangle ink; /* from that origin */
};

/* Release it with g_free(shaped.glyphs.items). */
struct shaped_text {
	ARRAY(struct placed_glyph) glyphs;
	struct size size;
	int pixels;     /* to the em; fewer than were asked for, if the text had to shrink */
	bool overflows; /* it does not fit its box even so */
};

/* Wraps the text at the width of `box`, unless that is zero. Text that is then too large is set
 * smaller, down to half its size. The result is `zoom` times as large, with the same line breaks at
 * every zoom. Safe on any thread. */
struct shaped_text shape_zoomed_text(const struct font_runs *runs, int pixels, enum alignment align,
                                     struct size box, double zoom);

static inline struct shaped_text shape_text(const struct font_runs *runs, int pixels,
                                            enum alignment align, struct size box)
{
	return shape_zoomed_text(runs, pixels, align, box, 1);
}
