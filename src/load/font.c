#include "load/font.h"

#include <hb-ft.h>
#include <string.h>

#include "base/array.h"
#include "base/spool.h"
#include "load/text/installed_fonts.h"

#define FAMILY_PREFIX "installed font family: "

enum { TALLEST_LINE = 1 << 15 }; /* in pixels from the baseline, whatever a font claims */

static void font_finish(void *data)
{
	struct font *font = data;

	hb_font_destroy(font->shaper);
	FT_Done_FreeType(font->library);
	g_bytes_unref(font->bytes);
}

static FT_Face open_face(const struct font *font, int index)
{
	FT_Face face = NULL;
	FT_New_Memory_Face(font->library, g_bytes_get_data(font->bytes, NULL),
	                   (FT_Long)g_bytes_get_size(font->bytes), index, &face);
	return face;
}

/* Takes the reference. */
static hb_font_t *create_shaper(hb_face_t *tables)
{
	hb_font_t *shaper = hb_font_create(tables);

	hb_font_set_scale(shaper, FONT_EM, FONT_EM);
	hb_face_destroy(tables);
	return shaper;
}

/* HarfBuzz reads a Type 1 font through FreeType, with a face of its own whose size never changes.
 * The library closes that face. */
static hb_font_t *create_type1_shaper(const struct font *font, int index)
{
	FT_Face face = open_face(font, index);

	FT_Set_Char_Size(face, 0, FONT_EM, 0, 0);
	return hb_ft_font_create(face, NULL);
}

/* FreeType gives no unscaled metrics for a font of colour bitmaps. */
static void read_metrics(struct font *font)
{
	FT_Face face = font->face;
	const bool scalable = FT_IS_SCALABLE(face);
	hb_font_extents_t extents = {0};

	hb_font_get_h_extents(font->shaper, &extents);
	font->units_per_em = scalable ? MAX(face->units_per_EM, 1) : FONT_EM;
	font->ascender = scalable ? face->ascender : extents.ascender;
	font->descender = scalable ? face->descender : extents.descender;
	font->bold = face->style_flags & FT_STYLE_FLAG_BOLD;
	font->italic = face->style_flags & FT_STYLE_FLAG_ITALIC;
	font->has_color = FT_HAS_COLOR(face);
}

/* Takes the bytes, which may be NULL. Returns NULL if they are no usable font. */
static struct font *font_create(GBytes *bytes, int index)
{
	static int fonts_made;
	struct font *font = resource_create(RESOURCE_OTHER, sizeof(*font), font_finish);

	font->serial = g_atomic_int_add(&fonts_made, 1) + 1;
	font->bytes = bytes;
	FT_Init_FreeType(&font->library);
	font->face = bytes ? open_face(font, index) : NULL;
	if (!font->face || !(FT_IS_SCALABLE(font->face) || FT_HAS_COLOR(font->face))) {
		resource_unref(font);
		return NULL;
	}
	font->shaper = FT_IS_SFNT(font->face) ? create_shaper(hb_ft_face_create(font->face, NULL))
	                                      : create_type1_shaper(font, index);
	read_metrics(font);
	resource_charge(font, spool_memory(bytes));
	return font;
}

static struct font *import_family(const char *name, struct error *error)
{
	int index = 0;
	g_autofree char *path = catalog_find_family(name, &index, error);
	struct font *font = path ? font_create(spool_map(path), index) : NULL;

	if (path && !font)
		error_set(error, ERROR_BAD_FILE, "cannot read %s, which holds '%.80s'", path, name);
	return font;
}

struct font *font_import(GBytes *bytes, const char *path, struct error *error)
{
	const size_t prefix = strlen(FAMILY_PREFIX), size = g_bytes_get_size(bytes);
	const char *data = g_bytes_get_data(bytes, NULL);

	if (size > prefix && !memcmp(data, FAMILY_PREFIX, prefix)) {
		g_autofree char *name = g_utf8_make_valid(data + prefix, (gssize)MIN(size - prefix, 256));
		return import_family(name, error);
	}

	struct font *font = font_create(spool_copy(bytes), 0);
	if (!font)
		error_set(error, ERROR_BAD_FILE, "%s is not a scalable font, such as a .ttf or an .otf",
		          path);
	return font;
}

struct font *font_open(const char *path, int index)
{
	g_autofree char *key = g_strdup_printf("installed font\n%d\n%s", index, path);
	struct font *font = resource_find(key);
	if (font)
		return font;

	font = font_create(spool_map(path), index);
	return font ? resource_intern(font, key) : NULL;
}

static hb_blob_t *table_unless_gpos(hb_face_t *face, hb_tag_t tag, void *whole)
{
	return tag == HB_TAG('G', 'P', 'O', 'S') ? NULL : hb_face_reference_table(whole, tag);
}

static void release_tables(void *tables)
{
	hb_face_destroy(tables);
}

/* The default font's GPOS table has only kerning, which would move the letters of users' golden
 * pictures. It places no accents, and HarfBuzz does that by itself only for a font without one. */
static void hide_gpos(struct font *font)
{
	hb_face_t *whole = hb_face_reference(hb_font_get_face(font->shaper));

	hb_font_destroy(font->shaper);
	font->shaper =
		create_shaper(hb_face_create_for_tables(table_unless_gpos, whole, release_tables));
}

const struct font *font_default(struct error *error)
{
	static GMutex lock;
	static struct font *font;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

	if (!font && (font = font_create(spool_map(RINGSIDE_FONT), 0)))
		hide_gpos(font);
	if (!font)
		error_set(error, ERROR_SYSTEM,
		          "cannot open the default font, " RINGSIDE_FONT "; install fonts-vlgothic");
	return font;
}

bool font_may_be_family(const char *name)
{
	static const char *const endings[] = {".ttf",   ".otf", ".ttc", ".otc", ".woff",
	                                      ".woff2", ".pfa", ".pfb", ".t1"};
	const char *ending = strrchr(name, '.');

	for (int i = 0; ending && i < COUNT_OF(endings); i++)
		if (!g_ascii_strcasecmp(ending, endings[i]))
			return false;
	return !strchr(name, '/');
}

GBytes *font_family_bytes(const char *name)
{
	char *text = g_strconcat(FAMILY_PREFIX, name, NULL);
	return g_bytes_new_take(text, strlen(text));
}

static int64_t scale_units(const struct font *font, int pixels, FT_Long units)
{
	return FT_MulFix(units, FT_DivFix(64L * pixels, font->units_per_em));
}

int64_t font_scale(const struct font *font, int pixels, int length)
{
	return scale_units(font, pixels, FT_MulDiv(length, font->units_per_em, FONT_EM));
}

int font_ascent(const struct font *font, int pixels)
{
	return (int)CLAMP((scale_units(font, pixels, font->ascender) + 63) / 64, 1, TALLEST_LINE);
}

int font_descent(const struct font *font, int pixels)
{
	return (int)CLAMP((63 - scale_units(font, pixels, font->descender)) / 64, 0, TALLEST_LINE);
}
