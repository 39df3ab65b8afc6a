#include "load/text/installed_fonts.h"

#include <fontconfig/fontconfig.h>
#include <stdint.h>
#include <string.h>

#include "base/did_you_mean.h"

/* Most scripts have a block of this many code points to themselves. */
enum { BLOCK_SIZE = 128 };

static GMutex lock;
static GPtrArray *installed; /* of FcPattern; it is replaced, and never changed */
static unsigned generation;

/* Returns NULL past the last of the property's values. */
static const char *string_of(const FcPattern *font, const char *property, int index)
{
	FcChar8 *string = NULL;
	FcPatternGetString(font, property, index, &string);
	return (const char *)string;
}

static int integer_of(const FcPattern *font, const char *property)
{
	int integer = 0;
	FcPatternGetInteger(font, property, 0, &integer);
	return integer;
}

static bool flag_of(const FcPattern *font, const char *property)
{
	FcBool flag = FcFalse;
	FcPatternGetBool(font, property, 0, &flag);
	return flag;
}

/* A variable font is listed once as a whole, and again for each of its named instances. */
static bool is_usable(const FcPattern *font)
{
	return (flag_of(font, FC_OUTLINE) || flag_of(font, FC_COLOR)) && !flag_of(font, FC_VARIABLE) &&
	       string_of(font, FC_FILE, 0) && string_of(font, FC_FAMILY, 0);
}

static int by_file(const void *a, const void *b)
{
	const FcPattern *first = *(FcPattern *const *)a, *second = *(FcPattern *const *)b;
	return strcmp(string_of(first, FC_FILE, 0), string_of(second, FC_FILE, 0))
	           ?: integer_of(first, FC_INDEX) - integer_of(second, FC_INDEX);
}

/* The list is sorted, so that the order of a folder's entries decides no tie. */
static GPtrArray *list_fonts(void)
{
	GPtrArray *fonts = g_ptr_array_new_with_free_func((GDestroyNotify)FcPatternDestroy);
	FcConfig *config = FcInitLoadConfigAndFonts();
	if (!config)
		return fonts;

	const FcFontSet *set = FcConfigGetFonts(config, FcSetSystem);
	for (int i = 0; set && i < set->nfont; i++) {
		if (!is_usable(set->fonts[i]))
			continue;
		FcPatternReference(set->fonts[i]);
		g_ptr_array_add(fonts, set->fonts[i]);
	}
	FcConfigDestroy(config);
	g_ptr_array_sort(fonts, by_file);
	return fonts;
}

bool installed_fonts_are_listed(void)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	return installed;
}

void installed_fonts_list(void)
{
	GPtrArray *fonts = list_fonts();
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

	if (installed) {
		g_ptr_array_unref(installed);
		generation++;
	}
	installed = fonts;
}

unsigned installed_fonts_generation(void)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	return generation;
}

static GPtrArray *acquire_fonts(void)
{
	if (!installed_fonts_are_listed())
		installed_fonts_list();

	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	return g_ptr_array_ref(installed);
}

static char *locate(const FcPattern *font, int *index)
{
	*index = integer_of(font, FC_INDEX);
	return g_strdup(string_of(font, FC_FILE, 0));
}

static int style_distance(const FcPattern *font, bool bold, bool italic)
{
	return abs(integer_of(font, FC_WEIGHT) - (bold ? FC_WEIGHT_BOLD : FC_WEIGHT_REGULAR)) +
	       abs(integer_of(font, FC_SLANT) - (italic ? FC_SLANT_ITALIC : FC_SLANT_ROMAN)) +
	       abs(integer_of(font, FC_WIDTH) - FC_WIDTH_NORMAL);
}

/* Returns what follows `words` in a name that begins with them, or else NULL. Blanks and hyphens
 * do not count, so "NotoSans-Bold" is a name too. */
static const char *skip_words(const char *name, const char *words)
{
	for (;; name++, words++) {
		name += strspn(name, " -");
		words += strspn(words, " -");
		if (!*words)
			return name;
		if (g_ascii_tolower(*name) != g_ascii_tolower(*words))
			return NULL;
	}
}

static bool has_style(const FcPattern *font, const char *name)
{
	const char *style = NULL;
	for (int i = 0; (style = string_of(font, FC_STYLE, i)); i++)
		if (!g_strcmp0(skip_words(name, style), ""))
			return true;
	return false;
}

static bool is_named(const FcPattern *font, const char *name)
{
	const char *family = NULL;
	for (int i = 0; (family = string_of(font, FC_FAMILY, i)); i++) {
		const char *style = skip_words(name, family);
		if (style && (!*style || has_style(font, style)))
			return true;
	}
	return false;
}

/* Returns the longest family that the name begins with, as whole words, or NULL. */
static const char *family_within(const GPtrArray *fonts, const char *name)
{
	const char *longest = NULL;
	for (guint i = 0; i < fonts->len; i++) {
		const char *family = string_of(fonts->pdata[i], FC_FAMILY, 0);
		const char *rest = skip_words(name, family);
		if (rest && rest > name && rest[-1] == ' ' &&
		    (!longest || strlen(family) > strlen(longest)))
			longest = family;
	}
	return longest;
}

static char *list_styles(const GPtrArray *fonts, const char *family)
{
	g_autoptr(GPtrArray) styles = g_ptr_array_new();

	for (guint i = 0; i < fonts->len; i++) {
		const char *style = string_of(fonts->pdata[i], FC_STYLE, 0);
		if (style && !strcmp(string_of(fonts->pdata[i], FC_FAMILY, 0), family) &&
		    !g_ptr_array_find_with_equal_func(styles, style, g_str_equal, NULL))
			g_ptr_array_add(styles, (char *)style);
	}
	g_ptr_array_add(styles, NULL);
	return g_strjoinv(", ", (char **)styles->pdata);
}

static void explain_unknown(const GPtrArray *fonts, const char *name, struct error *error)
{
	const char *family = family_within(fonts, name);
	g_autofree char *styles = family ? list_styles(fonts, family) : NULL;
	g_autofree char *hint = family ? g_strdup_printf("%s has the styles %.400s", family, styles)
	                               : g_strdup("`fc-list : family` lists them");
	struct suggestion nearest = {.typed = name};

	for (guint i = 0; !family && i < fonts->len; i++)
		suggestion_consider(&nearest, string_of(fonts->pdata[i], FC_FAMILY, 0));
	error_set(error, ERROR_BAD_VALUE, "'%.80s' is neither a file nor an installed font (%s)%s",
	          name, hint, suggestion_text(&nearest));
}

char *installed_fonts_find_family(const char *name, int *index, struct error *error)
{
	g_autoptr(GPtrArray) fonts = acquire_fonts();
	const FcPattern *best = NULL;

	for (guint i = 0; i < fonts->len; i++) {
		const FcPattern *font = fonts->pdata[i];
		if (is_named(font, name) &&
		    (!best || style_distance(font, false, false) < style_distance(best, false, false)))
			best = font;
	}
	if (!best)
		explain_unknown(fonts, name, error);
	return best ? locate(best, index) : NULL;
}

/* Each criterion outweighs all later ones, and more is better. Noto Sans has a font for nearly
 * every script, and all suit the default font's plain strokes. Among those, the one that has the
 * most of a character's block was made for its script. */
static int64_t rank_fallback(const FcPattern *font, const struct font_query *query,
                             int share_of_block)
{
	const char *family = string_of(font, FC_FAMILY, 0);
	int64_t rank = flag_of(font, FC_COLOR) == query->color;

	rank = rank * 3 + g_str_has_prefix(family, "Noto Sans") + (strstr(family, "Sans") != NULL);
	rank = rank * (BLOCK_SIZE + 1) + share_of_block;
	rank = rank * INT32_MAX - style_distance(font, query->bold, query->italic);
	return rank * UINT16_MAX - (int64_t)strlen(family);
}

static bool has_all(const FcCharSet *charset, const struct font_query *query)
{
	for (int i = 0; i < query->count; i++)
		if (!FcCharSetHasChar(charset, query->characters[i]))
			return false;
	return true;
}

char *installed_fonts_find_fallback(const struct font_query *query, int *index)
{
	g_autoptr(GPtrArray) fonts = acquire_fonts();
	FcCharSet *block = FcCharSetCreate();
	const FcPattern *best = NULL;
	int64_t best_rank = INT64_MIN;

	for (gunichar i = 0; i < BLOCK_SIZE; i++)
		FcCharSetAddChar(block, query->characters[0] / BLOCK_SIZE * BLOCK_SIZE + i);
	for (guint i = 0; i < fonts->len; i++) {
		FcCharSet *charset = NULL;
		FcPatternGetCharSet(fonts->pdata[i], FC_CHARSET, 0, &charset);
		if (!has_all(charset, query))
			continue;

		const int64_t rank =
			rank_fallback(fonts->pdata[i], query, (int)FcCharSetIntersectCount(block, charset));
		if (rank > best_rank) {
			best = fonts->pdata[i];
			best_rank = rank;
		}
	}
	FcCharSetDestroy(block);
	return best ? locate(best, index) : NULL;
}
