#include "load/text/typesetter.h"

#include "load/text/installed_fonts.h"
#include "load/text/text_warnings.h"

/* Past any of these, a text is drawn coarser and stretched. The first bounds its memory. The others
 * bound the time for glyphs that lie on top of one another, and for wide outlines. */
enum {
	MOST_TEXELS = AUTO_TEXTURE_SIDE * AUTO_TEXTURE_SIDE,
	MOST_GLYPH_TEXELS = 2 * MOST_TEXELS,
	MOST_OUTLINE_TEXELS = 16 * MOST_TEXELS,
};

/* Both tables hold entries, by all that they were made from. */
struct typesetter {
	struct resource resource;
	GHashTable *in_use, *earlier;
};

struct entry {
	struct text_image image;
	struct font_runs runs; /* These keep fallback fonts open for the text that comes next. */
};

/* In pixels from the top left corner of the lines. */
struct extent {
	double left, top, right, bottom;
};

static void entry_destroy(void *data)
{
	struct entry *entry = data;

	array_for_each(tile, &entry->image.tiles)
		resource_unref(tile->texture);
	g_free(entry->image.tiles.items);
	font_runs_finish(&entry->runs);
	g_free(entry);
}

static void typesetter_finish(void *data)
{
	const struct typesetter *typesetter = data;

	g_hash_table_unref(typesetter->in_use);
	g_hash_table_unref(typesetter->earlier);
}

struct typesetter *typesetter_create(struct error *error)
{
	if (!font_default(error))
		return NULL;

	struct typesetter *typesetter =
		resource_create(RESOURCE_OTHER, sizeof(*typesetter), typesetter_finish);
	typesetter->in_use = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_destroy);
	typesetter->earlier = g_hash_table_new_similar(typesetter->in_use);
	return typesetter;
}

/* Returns what holds all the ink, with a clear border for filtering. The usual overhang is always
 * allowed for, so that the corner, which is rounded to a pixel, is the same for most texts. */
static struct extent find_extent(const struct shaped_text *shaped, float outline)
{
	const int margin = shaped->pixels / 4 + 1;
	const double reach = outline + 1;
	struct extent all = {-margin, -margin, shaped->size.width + margin,
	                     shaped->size.height + margin};

	array_for_each(glyph, &shaped->glyphs) {
		const double left = glyph->x + glyph->ink.x, top = glyph->y + glyph->ink.y;
		all = (struct extent){fmin(all.left, left - reach), fmin(all.top, top - reach),
		                      fmax(all.right, left + glyph->ink.width + reach),
		                      fmax(all.bottom, top + glyph->ink.height + reach)};
	}
	return all;
}

/* A glyph's edges are taken to be twice as long as those of its bounds. */
static double choose_scale(const struct shaped_text *shaped, struct extent extent, float outline)
{
	const double area = (extent.right - extent.left) * (extent.bottom - extent.top);
	double inked = 1, edges = 0;

	array_for_each(glyph, &shaped->glyphs) {
		inked += (double)glyph->ink.width * glyph->ink.height;
		edges += 4.0 * (glyph->ink.width + glyph->ink.height);
	}
	return fmin(fmin(sqrt(fmin(MOST_TEXELS / area, MOST_GLYPH_TEXELS / inked)), 1),
	            cbrt(MOST_OUTLINE_TEXELS / (4 * edges * outline * outline + 1)));
}

static struct canvas_area choose_area(const struct shaped_text *shaped, float outline)
{
	const struct extent extent = find_extent(shaped, outline);
	const double scale = choose_scale(shaped, extent, outline);
	const int left = (int)floor(extent.left * scale), top = (int)floor(extent.top * scale);

	return (struct canvas_area){
		left,
		top,
		{(int)ceil(extent.right * scale) - left, (int)ceil(extent.bottom * scale) - top},
		scale};
}

static struct text_tile cut_tile(const struct canvas *canvas, int left, int top,
                                 const struct text_paint *paint)
{
	const struct canvas_area area = canvas->area;
	const struct size size = {MIN(area.size.width - left, AUTO_TEXTURE_SIDE),
	                          MIN(area.size.height - top, AUTO_TEXTURE_SIDE)};

	return (struct text_tile){
		canvas_paint(canvas, left, top, size, paint),
		{(float)((area.left + left) / area.scale), (float)((area.top + top) / area.scale),
	     (float)(size.width / area.scale), (float)(size.height / area.scale)},
	};
}

static struct text_image draw_image(const struct shaped_text *shaped,
                                    const struct text_paint *paint)
{
	struct text_image image = {.size = shaped->size, .overflows = shaped->overflows};
	struct canvas canvas;

	canvas_init(&canvas, shaped, choose_area(shaped, paint->outline), paint->outline);
	image.is_white = canvas_is_white(&canvas);
	for (int top = 0; top < canvas.area.size.height; top += AUTO_TEXTURE_SIDE)
		for (int left = 0; left < canvas.area.size.width; left += AUTO_TEXTURE_SIDE)
			array_append(&image.tiles, cut_tile(&canvas, left, top, paint));
	canvas_finish(&canvas);
	return image;
}

static struct entry *entry_create(const struct text_request *request)
{
	struct entry *entry = g_new0(struct entry, 1);

	font_runs_init(&entry->runs, request->text, request->font);
	report_unnoticed(&entry->runs);

	struct shaped_text shaped =
		shape_text(&entry->runs, request->pixels, request->align, request->room);
	entry->image = draw_image(&shaped, &request->paint);
	g_free(shaped.glyphs.items);
	return entry;
}

/* A white image serves every colour, so its key has none. */
static char *key_of(const struct text_request *request, bool is_white)
{
	const struct text_paint *paint = &request->paint;
	GString *key = g_string_new(NULL);

	g_string_printf(key, "%u %u %d %u %dx%d %a", catalog_generation(),
	                request->font ? request->font->serial : 0, request->pixels, request->align,
	                request->room.width, request->room.height, paint->outline);
	for (int i = 0; !is_white && i < 4; i++)
		g_string_append_printf(key, " %a %a", paint->color.raw[i], paint->outline_color.raw[i]);
	g_string_append_c(key, '\n');
	return g_string_free(g_string_append(key, request->text), false);
}

/* Returns NULL if there is no such entry. One that is found counts as in use. */
static struct entry *find_entry(struct typesetter *typesetter, const struct text_request *request,
                                bool is_white)
{
	g_autofree char *key = key_of(request, is_white);
	void *stored_key = NULL, *entry = NULL;

	if (!g_hash_table_steal_extended(typesetter->earlier, key, &stored_key, &entry))
		return g_hash_table_lookup(typesetter->in_use, key);
	g_hash_table_insert(typesetter->in_use, stored_key, entry);
	return entry;
}

const struct text_image *typesetter_set(struct typesetter *typesetter,
                                        const struct text_request *request)
{
	struct entry *entry =
		find_entry(typesetter, request, true) ?: find_entry(typesetter, request, false);

	if (!entry) {
		entry = entry_create(request);
		g_hash_table_insert(typesetter->in_use, key_of(request, entry->image.is_white), entry);
	}
	return &entry->image;
}

void typesetter_sweep(struct typesetter *typesetter)
{
	GHashTable *emptied = typesetter->earlier;

	g_hash_table_remove_all(emptied);
	typesetter->earlier = typesetter->in_use;
	typesetter->in_use = emptied;
}
