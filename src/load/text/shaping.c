#include "load/text/shaping.h"

#include "load/text/pango_font_adapter.h"

#define SOFT_HYPHEN "\xc2\xad"

enum { FARTHEST = 1 << 22 }; /* in pixels, whatever a font claims */

struct line {
	int end; /* the index of the first glyph after it */
	int width, ascent, descent;
};

struct shaper {
	const struct font_runs *runs;
	PangoLayout *layout;
	enum alignment align;
	struct size box;

	struct shaped_text shaped;
	ARRAY(struct line) lines;
};

/* A hyphen where a long word or number is cut would change what it says, so only a text that has
 * soft hyphens gets any. */
static void choose_hyphens(PangoLayout *layout)
{
	const bool hyphenates = strstr(pango_layout_get_text(layout), SOFT_HYPHEN);

	pango_attr_list_insert(pango_layout_get_attributes(layout),
	                       pango_attr_insert_hyphens_new(hyphenates));
}

static float to_pixels(int length, int pixels)
{
	return glm_clamp((float)length * (float)pixels / FONT_EM, -FARTHEST, FARTHEST);
}

/* A glyph of coloured layers may have no outline of its own to measure. */
static struct rectangle measure_ink(const struct font *font, unsigned id, int advance, int pixels)
{
	hb_glyph_extents_t ink = {0};

	hb_font_get_glyph_extents(font->shaper, id, &ink);
	if (font->has_color && ink.width == 0)
		ink = (hb_glyph_extents_t){0, FONT_EM, advance, -FONT_EM * 5 / 4};
	return (struct rectangle){to_pixels(ink.x_bearing, pixels), -to_pixels(ink.y_bearing, pixels),
	                          fabsf(to_pixels(ink.width, pixels)),
	                          fabsf(to_pixels(ink.height, pixels))};
}

/* The line height of the text's own font allows for its letters, but not always for their marks.
 * That of a fallback font is often double the text's, so only its ink counts. */
static bool may_jut_out(const struct font_runs *runs, const struct font *font, int advance)
{
	array_for_each(installed, &runs->installed)
		if (*installed == font && font != runs->own)
			return true;
	return advance == 0;
}

static void grow_line(struct line *line, const struct placed_glyph *glyph)
{
	const double top = glyph->y + glyph->ink.y;

	line->ascent = MAX(line->ascent, (int)ceil(-top));
	line->descent = MAX(line->descent, (int)ceil(top + glyph->ink.height));
}

static double from_subpixels(int64_t length)
{
	return CLAMP((double)length / 64, -FARTHEST, FARTHEST);
}

/* Adds a run's glyphs on a baseline at 0, and returns the pen. That counts in 1/64 pixels. */
static int64_t add_run(struct shaper *shaper, const PangoGlyphItem *run, struct line *line,
                       int64_t pen)
{
	const struct font *font = font_map_font_of(run->item);
	const int pixels = shaper->shaped.pixels;

	for (int i = 0; i < run->glyphs->num_glyphs; i++) {
		const PangoGlyph id = run->glyphs->glyphs[i].glyph;
		const PangoGlyphGeometry *place = &run->glyphs->glyphs[i].geometry;
		struct placed_glyph glyph = {
			font, id & PANGO_GLYPH_UNKNOWN_FLAG ? 0 : id,
			from_subpixels(pen + font_scale(font, pixels, place->x_offset)),
			from_subpixels(font_scale(font, pixels, place->y_offset))};

		pen += font_scale(font, pixels, place->width);
		if (id == PANGO_GLYPH_EMPTY)
			continue;
		glyph.ink = measure_ink(font, glyph.id, place->width, pixels);
		if (may_jut_out(shaper->runs, font, place->width))
			grow_line(line, &glyph);
		array_append(&shaper->shaped.glyphs, glyph);
	}
	return pen;
}

static void add_line(struct shaper *shaper, const PangoLayoutLine *broken)
{
	struct shaped_text *shaped = &shaper->shaped;
	struct line line = {.ascent = font_ascent(shaper->runs->own, shaped->pixels),
	                    .descent = font_descent(shaper->runs->own, shaped->pixels)};
	int64_t pen = 0;

	for (const GSList *run = broken->runs; run; run = run->next)
		pen = add_run(shaper, run->data, &line, pen);
	line.end = shaped->glyphs.count;
	line.width = MAX((int)ceil(from_subpixels(pen)), 0);
	shaped->size.width = MAX(shaped->size.width, line.width);
	shaped->size.height = MIN(shaped->size.height + line.ascent + line.descent, FARTHEST);
	array_append(&shaper->lines, line);
}

/* Every line begins on a whole pixel, which keeps letters the same wherever they stand. */
static void stack_lines(struct shaper *shaper)
{
	struct shaped_text *shaped = &shaper->shaped;
	struct placed_glyph *glyph = shaped->glyphs.items;
	int top = 0;

	array_for_each(line, &shaper->lines) {
		const int left = (shaped->size.width - line->width) * (int)shaper->align / 2;
		for (; glyph && glyph < shaped->glyphs.items + line->end; glyph++) {
			glyph->x += left;
			glyph->y += top + line->ascent;
		}
		top = MIN(top + line->ascent + line->descent, FARTHEST);
	}
}

/* Places the glyphs of the lines as they are broken now. */
static void place_lines(struct shaper *shaper, int pixels)
{
	shaper->lines.count = shaper->shaped.glyphs.count = 0;
	shaper->shaped.size = (struct size){1, 0};
	shaper->shaped.pixels = pixels;
	for (const GSList *line = pango_layout_get_lines_readonly(shaper->layout); line;
	     line = line->next)
		add_line(shaper, line->data);
}

/* Half a pixel is allowed over the width, so that rounding never wraps a line that just fits. */
static void break_lines(struct shaper *shaper, int pixels)
{
	const double width = (shaper->box.width + 0.5) * FONT_EM / pixels;

	pango_layout_set_width(shaper->layout, shaper->box.width ? (int)fmin(width, INT_MAX / 2) : -1);
	place_lines(shaper, pixels);
}

static int line_height(const struct shaper *shaper)
{
	return shaper->shaped.size.height / MAX(shaper->lines.count, 1);
}

/* A line has blank space above and below its letters, so people draw boxes that are lower than
 * their text. Lines that were not wrapped may jut out of a box by less than one of them. */
static int spare_height(const struct shaper *shaper)
{
	return pango_layout_is_wrapped(shaper->layout) ? 0 : line_height(shaper) - 1;
}

static bool fits(const struct shaper *shaper, double width, double height)
{
	return shaper->shaped.size.width <= width + 1 && shaper->shaped.size.height <= height;
}

/* Leaves the text at the largest size at which its whole words fit. If there is none down to half
 * of `pixels`, it stays at that size, and words that are longer than a line are cut. */
static void shrink_to_fit(struct shaper *shaper, int pixels)
{
	const struct size box = shaper->box;
	int low = (pixels + 1) / 2, high = pixels - 1;

	break_lines(shaper, low);
	if (!fits(shaper, box.width, box.height)) {
		pango_layout_set_wrap(shaper->layout, PANGO_WRAP_WORD_CHAR);
		break_lines(shaper, low);
		shaper->shaped.overflows = !fits(shaper, box.width, box.height);
		return;
	}
	while (low < high) {
		const int middle = (low + high + 1) / 2;
		break_lines(shaper, middle);
		if (fits(shaper, box.width, box.height))
			low = middle;
		else
			high = middle - 1;
	}
	if (shaper->shaped.pixels != low)
		break_lines(shaper, low);
}

/* However low a box is, it takes one line. */
static void fit_box(struct shaper *shaper, int pixels)
{
	shaper->box.height = MAX(shaper->box.height, line_height(shaper));
	if (!fits(shaper, shaper->box.width, shaper->box.height + spare_height(shaper)))
		shrink_to_fit(shaper, pixels);
}

/* Keeps the line breaks. The size and each line's height are rounded to whole pixels, which can
 * make lines that fitted too large for the zoomed box, and then they are set smaller. */
static void zoom_lines(struct shaper *shaper, double zoom)
{
	const bool fitted = shaper->box.width && !shaper->shaped.overflows;
	const double width = MAX(shaper->box.width, shaper->shaped.size.width) * zoom;
	const double height = (shaper->box.height + spare_height(shaper) + 1) * zoom;

	/* A half rounds up, whatever error the zoom has. */
	const int pixels = MAX((int)lround(shaper->shaped.pixels * zoom + 1e-3), 1);

	place_lines(shaper, pixels);
	while (fitted && 2 * (shaper->shaped.pixels - 1) >= pixels && !fits(shaper, width, height))
		place_lines(shaper, shaper->shaped.pixels - 1);
}

struct shaped_text shape_zoomed_text(const struct font_runs *runs, int pixels, enum alignment align,
                                     struct size box, double zoom)
{
	PangoLayout *layout = font_map_create_layout(runs);
	struct shaper shaper = {runs, layout, align, box};

	choose_hyphens(layout);
	break_lines(&shaper, pixels);
	if (box.width)
		fit_box(&shaper, pixels);
	if (zoom != 1)
		zoom_lines(&shaper, zoom);
	stack_lines(&shaper);
	g_free(shaper.lines.items);
	g_object_unref(layout);
	return shaper.shaped;
}
