#include "load/text/glyph_raster.h"

#include <ft2build.h>
#include FT_FREETYPE_H

/* The texels that both a glyph and the canvas have. The far edges are not included. */
struct overlap {
	int left, top, right, bottom;
};

static struct overlap overlap_of(const struct canvas *canvas, double left, double top, double width,
                                 double height)
{
	const double across = canvas->area.size.width, down = canvas->area.size.height;
	return (struct overlap){(int)CLAMP(floor(left), 0, across), (int)CLAMP(floor(top), 0, down),
	                        (int)CLAMP(ceil(left + width), 0, across),
	                        (int)CLAMP(ceil(top + height), 0, down)};
}

static size_t texel_at(const struct canvas *canvas, int x, int y)
{
	return (size_t)y * canvas->area.size.width + x;
}

static size_t texel_count(const struct canvas *canvas)
{
	return texel_at(canvas, 0, canvas->area.size.height);
}

static void stamp_letter(const struct canvas *canvas, const FT_Bitmap *bitmap, int left, int top)
{
	const struct overlap overlap = overlap_of(canvas, left, top, bitmap->width, bitmap->rows);

	for (int y = overlap.top; y < overlap.bottom; y++) {
		const uint8_t *from = &bitmap->buffer[(ptrdiff_t)(y - top) * bitmap->pitch];
		uint8_t *to = &canvas->letters[texel_at(canvas, 0, y)];
		for (int x = overlap.left; x < overlap.right; x++)
			to[x] = MAX(to[x], from[x - left]);
	}
}

/* A tent filter about a place along a row or a column of `count` pixels. */
struct tent {
	float middle, radius;
	int first, end;
	float scale; /* makes the weights add up to 1, with those beyond the ends */
};

static float tent_weight(const struct tent *tent, int pixel)
{
	return tent->scale * (tent->radius - fabsf((float)pixel - tent->middle));
}

/* It is for the texel that begins at `offset` from the bitmap's edge. */
static struct tent tent_at(double offset, double zoom, int count)
{
	const float middle = (float)((offset + 0.5) / zoom - 0.5), radius = (float)fmax(1 / zoom, 1);
	struct tent tent = {middle, radius, (int)ceilf(middle - radius), (int)ceilf(middle + radius),
	                    1};
	float total = 0;

	for (int i = tent.first; i < tent.end; i++)
		total += tent_weight(&tent, i);
	return (struct tent){middle, radius, MAX(tent.first, 0), MIN(tent.end, count), 1 / total};
}

static void mix_rows(const FT_Bitmap *bitmap, struct tent rows, vec4s *mixed)
{
	memset(mixed, 0, sizeof(*mixed) * bitmap->width);
	for (int row = rows.first; row < rows.end; row++) {
		const uint8_t *bgra = &bitmap->buffer[(ptrdiff_t)row * bitmap->pitch];
		const float weight = tent_weight(&rows, row);
		for (unsigned x = 0; x < bitmap->width; x++, bgra += 4)
			if (bgra[3])
				mixed[x] = glms_vec4_muladds((vec4s){{bgra[2], bgra[1], bgra[0], bgra[3]}}, weight,
				                             mixed[x]);
	}
}

static void lay_over(uint8_t *texel, const vec4s *mixed, struct tent columns)
{
	vec4s color = GLMS_VEC4_ZERO;

	for (int x = columns.first; x < columns.end; x++)
		color = glms_vec4_muladds(mixed[x], tent_weight(&columns, x), color);
	for (int i = 0; i < 4; i++)
		texel[i] = (uint8_t)glm_min(
			color.raw[i] + (float)texel[i] * (1 - color.w / UINT8_MAX) + 0.5f, UINT8_MAX);
}

/* The bitmap is premultiplied BGRA, and each of its pixels becomes `zoom` texels wide. One that
 * would come to less than a texel is left out. */
static void stamp_color(struct canvas *canvas, const FT_Bitmap *bitmap, double left, double top,
                        double zoom)
{
	const struct overlap overlap =
		overlap_of(canvas, left, top, bitmap->width * zoom, bitmap->rows * zoom);
	if (bitmap->width * zoom < 1)
		return;

	g_autofree vec4s *mixed = g_new(vec4s, bitmap->width);
	if (!canvas->emoji)
		canvas->emoji = g_malloc0(4 * texel_count(canvas));
	for (int y = overlap.top; y < overlap.bottom; y++) {
		mix_rows(bitmap, tent_at(y - top, zoom, (int)bitmap->rows), mixed);
		for (int x = overlap.left; x < overlap.right; x++)
			lay_over(&canvas->emoji[4 * texel_at(canvas, x, y)], mixed,
			         tent_at(x - left, zoom, (int)bitmap->width));
	}
}

/* Returns the smallest size of bitmaps that is large enough, or else the largest. */
static int choose_strike(FT_Face face, double pixels)
{
	int best = 0;
	for (int i = 1; i < face->num_fixed_sizes; i++) {
		const double size = (double)face->available_sizes[i].y_ppem / 64;
		const double so_far = (double)face->available_sizes[best].y_ppem / 64;
		if (so_far < pixels ? size > so_far : size >= pixels && size < so_far)
			best = i;
	}
	return best;
}

static void draw_bitmap_glyph(struct canvas *canvas, const struct placed_glyph *glyph, double x,
                              double y)
{
	FT_Face face = glyph->font->face;
	const double pixels = canvas->pixels * canvas->area.scale;

	if (FT_Select_Size(face, choose_strike(face, pixels)) ||
	    FT_Load_Glyph(face, glyph->id, FT_LOAD_COLOR) ||
	    face->glyph->bitmap.pixel_mode != FT_PIXEL_MODE_BGRA)
		return;

	const double zoom = pixels / MAX(face->size->metrics.y_ppem, 1);
	stamp_color(canvas, &face->glyph->bitmap, x + face->glyph->bitmap_left * zoom,
	            y - face->glyph->bitmap_top * zoom, zoom);
}

/* Without hinting, letters keep their shapes at every size and on every version of FreeType. The
 * time for drawing was judged by the glyph's stated bounds, so one that belies them is left out. */
static bool load_vector_glyph(const struct canvas *canvas, const struct placed_glyph *glyph,
                              FT_Vector shift)
{
	FT_Face face = glyph->font->face;
	const double scale = canvas->area.scale;
	const FT_Fixed factor = lround(scale * 0x10000);

	if (face->size->metrics.y_ppem != canvas->pixels)
		FT_Set_Pixel_Sizes(face, 0, canvas->pixels);
	FT_Set_Transform(face, &(FT_Matrix){factor, 0, 0, factor}, &shift);
	return !FT_Load_Glyph(face, glyph->id,
	                      FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP | FT_LOAD_COLOR) &&
	       face->glyph->bitmap.width <= (glyph->ink.width + (float)canvas->pixels) * scale + 4 &&
	       face->glyph->bitmap.rows <= (glyph->ink.height + (float)canvas->pixels) * scale + 4;
}

static void draw_vector_glyph(struct canvas *canvas, const struct placed_glyph *glyph, double x,
                              double y)
{
	FT_GlyphSlot slot = glyph->font->face->glyph;
	const int column = (int)floor(x), row = (int)ceil(y);

	if (!load_vector_glyph(canvas, glyph,
	                       (FT_Vector){lround(64 * (x - column)), lround(64 * (row - y))}) ||
	    FT_Render_Glyph(slot, FT_RENDER_MODE_NORMAL))
		return;

	const int left = column + slot->bitmap_left, top = row - slot->bitmap_top;
	if (slot->bitmap.pixel_mode == FT_PIXEL_MODE_BGRA)
		stamp_color(canvas, &slot->bitmap, left, top, 1);
	else
		stamp_letter(canvas, &slot->bitmap, left, top);
}

static void draw_glyph(struct canvas *canvas, const struct placed_glyph *glyph)
{
	const struct canvas_area area = canvas->area;
	const double x = glyph->x * area.scale - area.left, y = glyph->y * area.scale - area.top;

	if (glyph->font->has_color && FT_HAS_FIXED_SIZES(glyph->font->face))
		draw_bitmap_glyph(canvas, glyph, x, y);
	else
		draw_vector_glyph(canvas, glyph, x, y);
}

/* A square of weights. Added to an edge texel's coverage, each gives that of a texel nearby. */
struct disc {
	int reach; /* from the middle to a side */
	int16_t *weights;
};

static struct disc disc_create(float radius)
{
	const int reach = (int)ceilf(radius), side = 2 * reach + 1;
	const struct disc disc = {reach, g_new0(int16_t, (size_t)side * side)};

	for (int y = -reach; y <= reach; y++)
		for (int x = -reach; x <= reach; x++)
			disc.weights[(y + reach) * side + x + reach] =
				(int16_t)lroundf(UINT8_MAX * glm_clamp(radius - hypotf((float)x, (float)y), -1, 1));
	return disc;
}

/* The mask's border counts as clear. */
static bool is_edge(const uint8_t *texel, struct size size, int x, int y)
{
	if (x == 0 || y == 0 || x == size.width - 1 || y == size.height - 1)
		return true;
	return (texel[0] & texel[-1] & texel[1] & texel[-size.width] & texel[size.width]) != UINT8_MAX;
}

static void stamp_disc(uint8_t *dilated, struct size size, struct disc disc, int x, int y,
                       int coverage)
{
	const int left = MAX(x - disc.reach, 0), count = MIN(x + disc.reach + 1, size.width) - left;

	for (int row = MAX(y - disc.reach, 0); row < MIN(y + disc.reach + 1, size.height); row++) {
		const int16_t *weights =
			&disc.weights[(row - y + disc.reach) * (2 * disc.reach + 1) + left - x + disc.reach];
		uint8_t *to = &dilated[(size_t)row * size.width + left];
		for (int i = 0; i < count; i++)
			to[i] = (uint8_t)MAX(to[i], MIN(weights[i] + coverage, UINT8_MAX));
	}
}

/* Dilates the ink with a disc, because FreeType's stroker leaves holes in small counters and cannot
 * go around a colour bitmap. The time goes with the edges' length times the radius squared. */
static void draw_outlines(struct canvas *canvas, float radius)
{
	const struct size size = canvas->area.size;
	const struct disc disc = disc_create(radius);
	g_autofree uint8_t *ink = g_memdup2(canvas->letters, texel_count(canvas));
	const uint8_t *texel = ink;

	for (size_t i = 0; canvas->emoji && i < texel_count(canvas); i++)
		ink[i] = MAX(ink[i], canvas->emoji[4 * i + 3]);
	canvas->outlines = g_memdup2(ink, texel_count(canvas));
	for (int y = 0; y < size.height; y++)
		for (int x = 0; x < size.width; x++, texel++)
			if (*texel && is_edge(texel, size, x, y))
				stamp_disc(canvas->outlines, size, disc, x, y, *texel);
	g_free(disc.weights);
}

void canvas_init(struct canvas *canvas, const struct shaped_text *shaped, struct canvas_area area,
                 float outline)
{
	*canvas = (struct canvas){area, shaped->pixels};
	canvas->letters = g_malloc0(texel_count(canvas));
	array_for_each(glyph, &shaped->glyphs)
		draw_glyph(canvas, glyph);
	if (outline > 0)
		draw_outlines(canvas, outline * (float)area.scale);
}

void canvas_finish(struct canvas *canvas)
{
	g_free(canvas->letters);
	g_free(canvas->outlines);
	g_free(canvas->emoji);
	*canvas = (struct canvas){0};
}

int64_t canvas_memory(const struct canvas *canvas)
{
	return (int64_t)texel_count(canvas) *
	       (1 + (canvas->outlines ? 1 : 0) + (canvas->emoji ? 4 : 0));
}

static void paint_white(const uint8_t *letters, int count, uint8_t *row)
{
	memset(row, UINT8_MAX, 4 * (size_t)count);
	for (int i = 0; i < count; i++)
		row[4 * i + 3] = letters[i];
}

/* The outline takes only the share of a texel that the letter leaves, so it does not show through
 * a translucent one. Coloured glyphs lie over both, and take just the alpha of the text's colour.
 */
static vec4s blend_texel(const uint8_t *own, int letter, int outline,
                         const struct text_colors *colors)
{
	const float under = (1 - (float)own[3] / UINT8_MAX) / UINT8_MAX;
	vec4s sum =
		glms_vec4_scale((vec4s){{own[0], own[1], own[2], own[3]}}, colors->fill.w / UINT8_MAX);

	sum = glms_vec4_muladds(glms_vec4(glms_vec3(colors->fill), 1),
	                        under * (float)letter * colors->fill.w, sum);
	return glms_vec4_muladds(glms_vec4(glms_vec3(colors->outline), 1),
	                         under * (float)MAX(outline - letter, 0) * colors->outline.w, sum);
}

static void store_texel(uint8_t *texel, vec3s color, float alpha)
{
	for (int i = 0; i < 4; i++)
		texel[i] = (uint8_t)(glm_clamp_zo(i < 3 ? color.raw[i] : alpha) * UINT8_MAX + 0.5f);
}

/* A clear texel gets the colour of the letters' edges, since filtering mixes it in. */
static void paint_texel(const struct canvas *canvas, size_t index, const struct text_colors *colors,
                        uint8_t *texel)
{
	static const uint8_t no_emoji[4];
	const vec4s sum =
		blend_texel(canvas->emoji ? &canvas->emoji[4 * index] : no_emoji, canvas->letters[index],
	                canvas->outlines ? canvas->outlines[index] : 0, colors);

	if (sum.w > 0)
		store_texel(texel, glms_vec3_divs(glms_vec3(sum), sum.w), sum.w);
	else
		store_texel(texel, glms_vec3(canvas->outlines ? colors->outline : colors->fill), 0);
}

static bool repeats_last_texel(const struct canvas *canvas, size_t index)
{
	return canvas->letters[index] == canvas->letters[index - 1] &&
	       (!canvas->outlines || canvas->outlines[index] == canvas->outlines[index - 1]) &&
	       (!canvas->emoji || !memcmp(&canvas->emoji[4 * index], &canvas->emoji[4 * index - 4], 4));
}

/* Only the texels at an edge are blended, so that a colour can change in every frame. */
static void paint_colors(const struct canvas *canvas, size_t first, int count,
                         const struct text_colors *colors, uint8_t *row)
{
	const struct canvas layers = *canvas; /* A copy, which no write to the row can alias. */
	uint8_t texel[4];

	for (size_t i = first; i < first + count; i++, row += 4) {
		if (i == first || !repeats_last_texel(&layers, i))
			paint_texel(canvas, i, colors, texel);
		memcpy(row, texel, sizeof(texel));
	}
}

struct texture *canvas_paint(const struct canvas *canvas, int left, int top, struct size size,
                             const struct text_colors *colors)
{
	struct texture *texture = texture_create(size);

	texture->has_alpha = true;
	for (int y = 0; y < size.height; y++) {
		const size_t first = texel_at(canvas, left, top + y);
		uint8_t *row = &texture->pixels[4 * (size_t)(size.height - 1 - y) * size.width];
		if (canvas_is_white(canvas))
			paint_white(&canvas->letters[first], size.width, row);
		else
			paint_colors(canvas, first, size.width, colors, row);
	}
	return texture;
}
