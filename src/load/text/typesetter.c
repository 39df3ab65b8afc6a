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

struct typesetter {
	struct resource resource;
	GHashTable *entries; /* Each is found by the bytes of its request, as a GString. */
	GString *key;        /* It is reused, so that finding an entry allocates nothing. */
};

/* It is interned by all of a request but the colours, so a change of colour only paints again. */
struct typeset_text {
	struct resource resource;
	struct font_runs runs;
	struct shaped_text shaped;
	float outline;
	bool is_white, was_painted;
	struct canvas canvas; /* It is kept only for a text that has been painted more than once. */
};

struct entry {
	struct text_image image;
	struct typeset_text *text;
	bool in_use; /* It has been asked for since the last sweep. */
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
	resource_unref(entry->text);
	g_free(entry);
}

static void key_destroy(void *key)
{
	g_string_free(key, true);
}

static void typesetter_finish(void *data)
{
	struct typesetter *typesetter = data;

	g_hash_table_unref(typesetter->entries);
	g_string_free(typesetter->key, true);
}

struct typesetter *typesetter_create(struct error *error)
{
	if (!font_default(error))
		return NULL;

	struct typesetter *typesetter =
		resource_create(RESOURCE_OTHER, sizeof(*typesetter), typesetter_finish);
	typesetter->entries = g_hash_table_new_full(
		(GHashFunc)g_string_hash, (GEqualFunc)g_string_equal, key_destroy, entry_destroy);
	typesetter->key = g_string_new(NULL);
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
                                 const struct text_colors *colors)
{
	const struct canvas_area area = canvas->area;
	const struct size size = {MIN(area.size.width - left, AUTO_TEXTURE_SIDE),
	                          MIN(area.size.height - top, AUTO_TEXTURE_SIDE)};

	return (struct text_tile){
		canvas_paint(canvas, left, top, size, colors),
		{(float)((area.left + left) / area.scale), (float)((area.top + top) / area.scale),
	     (float)(size.width / area.scale), (float)(size.height / area.scale)},
	};
}

static void rasterize(struct typeset_text *text)
{
	canvas_init(&text->canvas, &text->shaped, choose_area(&text->shaped, text->outline),
	            text->outline);
	text->is_white = canvas_is_white(&text->canvas);
	resource_charge(text, canvas_memory(&text->canvas));
}

static struct text_image paint_image(struct typeset_text *text, const struct text_colors *colors)
{
	struct canvas *canvas = &text->canvas;
	struct text_image image = {.size = text->shaped.size, text->shaped.overflows, text->is_white};

	if (!canvas->letters)
		rasterize(text);
	for (int top = 0; top < canvas->area.size.height; top += AUTO_TEXTURE_SIDE)
		for (int left = 0; left < canvas->area.size.width; left += AUTO_TEXTURE_SIDE)
			array_append(&image.tiles, cut_tile(canvas, left, top, colors));
	if (!text->was_painted) {
		canvas_finish(canvas);
		resource_charge(text, 0);
	}
	text->was_painted = true;
	return image;
}

static void typeset_text_finish(void *data)
{
	struct typeset_text *text = data;

	canvas_finish(&text->canvas);
	g_free(text->shaped.glyphs.items);
	font_runs_finish(&text->runs);
}

/* Returns a reference. `white_key` is the request's key without its colours. */
static struct typeset_text *typeset(const struct text_request *request, const GString *white_key)
{
	g_autofree char *key = g_base64_encode((const guchar *)white_key->str, white_key->len);
	struct typeset_text *text = resource_find(key);
	if (text)
		return text;

	text = resource_create(RESOURCE_OTHER, sizeof(*text), typeset_text_finish);
	font_runs_init(&text->runs, request->text, request->font);
	report_unnoticed(&text->runs);
	text->shaped = shape_zoomed_text(&text->runs, request->pixels, request->align, request->box,
	                                 request->zoom);
	text->outline = request->outline * request->zoom;
	rasterize(text);
	return resource_intern(text, key);
}

/* A white image serves every colour, so its key has none. */
static const GString *key_of(struct typesetter *typesetter, const struct text_request *request,
                             bool is_white)
{
	const double numbers[] = {installed_fonts_generation(),
	                          request->font ? request->font->serial : 0,
	                          request->pixels,
	                          request->align,
	                          request->box.width,
	                          request->box.height,
	                          request->outline,
	                          request->zoom};
	GString *key = g_string_truncate(typesetter->key, 0);

	g_string_append_len(key, (const char *)numbers, sizeof(numbers));
	g_string_append_len(key, request->text, (gssize)strlen(request->text) + 1);
	return g_string_append_len(key, (const char *)&request->colors,
	                           is_white ? 0 : sizeof(request->colors));
}

const struct text_image *typesetter_set(struct typesetter *typesetter,
                                        const struct text_request *request)
{
	struct entry *entry =
		g_hash_table_lookup(typesetter->entries, key_of(typesetter, request, true))
			?: g_hash_table_lookup(typesetter->entries, key_of(typesetter, request, false));

	if (!entry) {
		struct typeset_text *text = typeset(request, key_of(typesetter, request, true));
		const GString *key = key_of(typesetter, request, text->is_white);

		entry = g_new(struct entry, 1);
		*entry = (struct entry){paint_image(text, &request->colors), text};
		g_hash_table_insert(typesetter->entries, g_string_new_len(key->str, (gssize)key->len),
		                    entry);
	}
	entry->in_use = true;
	return &entry->image;
}

static gboolean expire_entry(void *key, void *value, void *unused)
{
	struct entry *entry = value;
	const bool was_in_use = entry->in_use;

	entry->in_use = false;
	return !was_in_use;
}

void typesetter_sweep(struct typesetter *typesetter)
{
	g_hash_table_foreach_remove(typesetter->entries, expire_entry, NULL);
}
