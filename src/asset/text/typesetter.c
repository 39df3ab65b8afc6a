#include "asset/text/typesetter.h"

#include "asset/text/catalog.h"
#include "asset/text/report.h"

/* Past either of these, a text is drawn coarser and stretched. The first bounds its memory, and the
 * second the time for glyphs that lie on top of one another. */
enum { MOST_TEXELS = AUTO_TEXTURE_SIDE * AUTO_TEXTURE_SIDE, MOST_GLYPH_TEXELS = 2 * MOST_TEXELS };

/* Both tables hold entries, by all that they were made from. */
struct typesetter {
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

struct typesetter *typesetter_create(struct error *error)
{
	if (!font_default(error))
		return NULL;

	struct typesetter *typesetter = g_new0(struct typesetter, 1);
	typesetter->in_use = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_destroy);
	typesetter->earlier = g_hash_table_new_similar(typesetter->in_use);
	return typesetter;
}

void typesetter_destroy(struct typesetter *typesetter)
{
	if (!typesetter)
		return;
	g_hash_table_unref(typesetter->in_use);
	g_hash_table_unref(typesetter->earlier);
	g_free(typesetter);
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

static double choose_scale(const struct shaped_text *shaped, struct extent extent, float outline)
{
	const double area = (extent.right - extent.left) * (extent.bottom - extent.top);
	double inked = 1;

	array_for_each(glyph, &shaped->glyphs)
		inked += (double)(glyph->ink.width + 2 * outline) * (glyph->ink.height + 2 * outline);
	return fmin(sqrt(fmin(MOST_TEXELS / area, MOST_GLYPH_TEXELS / inked)), 1);
}

static struct text_tile draw_tile(const struct shaped_text *shaped, struct canvas_area area,
                                  const struct text_paint *paint)
{
	return (struct text_tile){
		canvas_draw(shaped, area, paint),
		{(float)(area.left / area.scale), (float)(area.top / area.scale),
	     (float)(area.size.width / area.scale), (float)(area.size.height / area.scale)},
	};
}

static void draw_tiles(struct text_image *image, const struct shaped_text *shaped,
                       const struct text_paint *paint)
{
	const struct extent extent = find_extent(shaped, paint->outline);
	const double scale = choose_scale(shaped, extent, paint->outline);
	const int right = (int)ceil(extent.right * scale), bottom = (int)ceil(extent.bottom * scale);

	for (int top = (int)floor(extent.top * scale); top < bottom; top += AUTO_TEXTURE_SIDE) {
		for (int left = (int)floor(extent.left * scale); left < right; left += AUTO_TEXTURE_SIDE) {
			const struct size size = {MIN(right - left, AUTO_TEXTURE_SIDE),
			                          MIN(bottom - top, AUTO_TEXTURE_SIDE)};
			array_append(&image->tiles,
			             draw_tile(shaped, (struct canvas_area){left, top, size, scale},
			                       image->is_white ? NULL : paint));
		}
	}
}

static struct entry *entry_create(const struct text_request *request)
{
	struct entry *entry = g_new0(struct entry, 1);

	font_runs_init(&entry->runs, request->text, request->font);
	report_unnoticed(&entry->runs);

	struct shaped_text shaped =
		shape_text(&entry->runs, request->pixels, request->align, request->room);
	entry->image = (struct text_image){.size = shaped.size,
	                                   .overflows = shaped.overflows,
	                                   .is_white = request->paint.outline == 0};
	array_for_each(run, &entry->runs.all)
		entry->image.is_white &= !run->font->has_color;
	draw_tiles(&entry->image, &shaped, &request->paint);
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
