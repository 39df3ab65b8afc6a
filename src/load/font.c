#include "load/font.h"

#include <hb-ft.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/file.h"
#include "base/spool.h"
#include "load/text/installed_fonts.h"

#define FAMILY_PREFIX "installed font family: "

enum { TALLEST_LINE = 1 << 15 }; /* in pixels from the baseline, whatever a font claims */
enum { RECENT_FALLBACKS = 8 };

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

/* Copies the bytes, which may be NULL. If they are no usable font, the result has no shaper. */
static struct font *font_create(GBytes *bytes, int index)
{
	static int fonts_made;
	struct font *font = resource_create(RESOURCE_OTHER, sizeof(*font), font_finish);
	if (!bytes)
		return font;

	font->serial = g_atomic_int_add(&fonts_made, 1) + 1;
	font->bytes = spool_copy(bytes);
	resource_charge(font, spool_memory(font->bytes));
	FT_Init_FreeType(&font->library);
	font->face = open_face(font, index);
	if (!font->face || !(FT_IS_SCALABLE(font->face) || FT_HAS_COLOR(font->face)))
		return font;

	font->shaper = FT_IS_SFNT(font->face) ? create_shaper(hb_ft_face_create(font->face, NULL))
	                                      : create_type1_shaper(font, index);
	read_metrics(font);
	return font;
}

/* Takes the reference, and returns it or NULL. */
static struct font *if_usable(struct font *font)
{
	if (font->shaper)
		return font;
	resource_unref(font);
	return NULL;
}

/* A file that was mapped instead would crash the process when somebody overwrote it. */
static struct font *read_font(const char *path, int index)
{
	struct error unreported;
	g_autoptr(GBytes) bytes = file_read(path, &unreported);

	return font_create(bytes, index);
}

/* The key changes when the file is overwritten, replaced or deleted. */
static char *key_of(const char *path, int index)
{
	struct stat file = {0};

	stat(path, &file);
	return g_strdup_printf("installed font\n%d %ju %jd %jd.%ld\n%s", index, (uintmax_t)file.st_ino,
	                       (intmax_t)file.st_size, (intmax_t)file.st_ctim.tv_sec,
	                       (long)file.st_ctim.tv_nsec, path);
}

/* Returns a reference to a font that may be unusable. */
static struct font *open_installed(const char *path, int index)
{
	g_autofree char *key = key_of(path, index);
	return resource_find(key) ?: resource_intern(read_font(path, index), key);
}

struct font *font_import(GBytes *bytes, const char *path, struct error *error)
{
	return if_usable(font_create(bytes, 0))
	           ?: fail_null(error, ERROR_BAD_FILE,
	                        "%s is not a scalable font, such as a .ttf or an .otf", path);
}

struct font *font_open_family(const char *name, struct error *error)
{
	int index = 0;
	g_autofree char *path = installed_fonts_find_family(name, &index, error);
	struct font *font = path ? if_usable(open_installed(path, index)) : NULL;

	if (path && !font)
		error_set(error, ERROR_BAD_FILE, "cannot read %s, which holds '%.80s'", path, name);
	return font;
}

/* The latest fonts stay open, even unusable ones, so that no file is read again for each text. */
static void keep_recent(struct font *font)
{
	static GMutex lock;
	static GQueue recent;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

	if (!g_queue_remove(&recent, font))
		resource_ref(font);
	g_queue_push_head(&recent, font);
	if (recent.length > RECENT_FALLBACKS)
		resource_unref(g_queue_pop_tail(&recent));
}

struct font *font_open_fallback(const char *path, int index)
{
	struct font *font = open_installed(path, index);

	keep_recent(font);
	return if_usable(font);
}

bool font_is_open(const char *path, int index)
{
	g_autofree char *key = key_of(path, index);
	struct font *font = resource_find(key);
	const bool is_open = font;

	resource_unref(font);
	return is_open;
}

static hb_blob_t *table_unless_gpos(hb_face_t *face, hb_tag_t tag, void *whole)
{
	return tag == HB_TAG('G', 'P', 'O', 'S') ? NULL : hb_face_reference_table(whole, tag);
}

/* The default font's GPOS table has only kerning, which would move the letters of users' golden
 * pictures. It places no accents, and HarfBuzz does that by itself only for a font without one. */
static void hide_gpos(struct font *font)
{
	hb_face_t *whole = hb_face_reference(hb_font_get_face(font->shaper));

	hb_font_destroy(font->shaper);
	font->shaper = create_shaper(
		hb_face_create_for_tables(table_unless_gpos, whole, (hb_destroy_func_t)hb_face_destroy));
}

const struct font *font_default(struct error *error)
{
	static GMutex lock;
	static struct font *font;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

	if (!font && (font = if_usable(read_font(RINGSIDE_FONT, 0))))
		hide_gpos(font);
	return font
	           ?: fail_null(error, ERROR_SYSTEM,
	                        "cannot open the default font, " RINGSIDE_FONT
	                        "; install fonts-vlgothic");
}

bool font_may_be_family(const char *name)
{
	static const char *const endings[] = {"ttf",   "otf", "ttc", "otc", "woff",
	                                      "woff2", "pfa", "pfb", "t1"};

	for (int i = 0; i < COUNT_OF(endings); i++)
		if (file_has_ending(name, endings[i]))
			return false;
	return !strchr(name, '/');
}

GBytes *font_family_bytes(const char *name)
{
	char *text = g_strconcat(FAMILY_PREFIX, name, NULL);
	return g_bytes_new_take(text, strlen(text));
}

char *font_family_name(GBytes *bytes)
{
	const size_t prefix = strlen(FAMILY_PREFIX), size = g_bytes_get_size(bytes);
	const char *data = g_bytes_get_data(bytes, NULL);

	if (size <= prefix || memcmp(data, FAMILY_PREFIX, prefix) != 0)
		return NULL;
	return g_utf8_make_valid(data + prefix, (gssize)MIN(size - prefix, 256));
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
