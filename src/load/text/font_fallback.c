#include "load/text/font_fallback.h"

#include <pango/pango.h>

#include "load/text/installed_fonts.h"

enum { TEXT_SELECTOR = 0xfe0e, EMOJI_SELECTOR = 0xfe0f };

/* Pango shapes the rest of a run again for each line, so a run ends at the first space after this
 * many bytes, or else after twice as many. */
enum { LONG_RUN = 128 };

struct chooser {
	struct font_runs *runs;
	const struct font *standard; /* the default font */
	bool dry, would_wait;        /* a dry run only notes that it would have read the disk */

	/* The last fallback is tried first for the same script, so that a word keeps to one font. */
	const struct font *last_fallback;
	GUnicodeScript last_script;
};

/* It points into the text. */
struct cluster {
	const char *start, *end;
};

#define cluster_for_each(at, cluster) \
	for (const char *(at) = (cluster).start; (at) < (cluster).end; (at) = g_utf8_next_char(at))

static bool is_variation_selector(gunichar character)
{
	return (character >= 0xfe00 && character <= 0xfe0f) ||
	       (character >= 0xe0100 && character <= 0xe01ef);
}

/* A tab counts as a space, and a carriage return as a line break unless a line ends there anyway.
 * A variation selector that begins a line goes too, or HarfBuzz would give it a dotted circle. */
static char *without_controls(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *plain = g_string_new(NULL);

	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		const gunichar character = g_utf8_get_char(at);
		const GUnicodeBreakType type = g_unichar_break_type(character);
		const bool begins_line = plain->len == 0 || plain->str[plain->len - 1] == '\n';

		if (type == G_UNICODE_BREAK_LINE_FEED || type == G_UNICODE_BREAK_MANDATORY ||
		    type == G_UNICODE_BREAK_NEXT_LINE || (character == '\r' && !strchr("\r\n", at[1])))
			g_string_append_c(plain, '\n');
		else if (character == '\t')
			g_string_append_c(plain, ' ');
		else if (!g_unichar_iscntrl(character) &&
		         !(begins_line && is_variation_selector(character)))
			g_string_append_unichar(plain, character);
	}
	return g_string_free(plain, false);
}

static bool contains(struct cluster cluster, gunichar character)
{
	return g_utf8_strchr(cluster.start, cluster.end - cluster.start, character);
}

static bool maps_each(const struct font *font, struct cluster cluster)
{
	hb_codepoint_t glyph = 0;

	cluster_for_each(at, cluster)
		if (*at != '\n' && !hb_font_get_nominal_glyph(font->shaper, g_utf8_get_char(at), &glyph))
			return false;
	return true;
}

/* HarfBuzz composes and decomposes accents, makes up spaces and hides invisible characters, so a
 * font can set more than it maps. */
static bool covers(const struct font *font, struct cluster cluster)
{
	if (maps_each(font, cluster))
		return true;

	hb_buffer_t *buffer = hb_buffer_create();
	unsigned count = 0;
	bool whole = true;

	hb_buffer_add_utf8(buffer, cluster.start, (int)(cluster.end - cluster.start), 0, -1);
	hb_buffer_set_language(buffer, hb_language_from_string("und", -1));
	hb_buffer_guess_segment_properties(buffer);
	hb_shape(font->shaper, buffer, NULL, 0);
	const hb_glyph_info_t *glyphs = hb_buffer_get_glyph_infos(buffer, &count);
	for (unsigned i = 0; i < count; i++)
		whole &= glyphs[i].codepoint != 0;
	hb_buffer_destroy(buffer);
	return whole;
}

/* Among the older symbols, Unicode makes those wide that are emoji without a selector. The newer
 * ones run from the letters of flags to the end of the emoji blocks. */
static bool is_emoji(gunichar character)
{
	if (character >= 0x1f1e6)
		return character <= 0x1faff;
	return g_unichar_iswide(character) &&
	       ((character >= 0x231a && character <= 0x2b55) || character >= 0x1f000);
}

static bool has_emoji(struct cluster cluster)
{
	cluster_for_each(at, cluster)
		if (is_emoji(g_utf8_get_char(at)) || g_utf8_get_char(at) == EMOJI_SELECTOR)
			return true;
	return false;
}

static bool prefers_color(struct cluster cluster)
{
	return has_emoji(cluster) && !contains(cluster, TEXT_SELECTOR);
}

/* Joiners, tags and variation selectors need no glyph. */
static bool is_modifier(gunichar character)
{
	return g_unichar_type(character) == G_UNICODE_FORMAT || is_variation_selector(character);
}

/* Takes the reference, which may be NULL. */
static const struct font *keep_installed(struct font_runs *runs, struct font *font)
{
	array_for_each(kept, &runs->installed) {
		if (*kept == font) {
			resource_unref(font);
			return *kept;
		}
	}
	if (font)
		array_append(&runs->installed, font);
	return font;
}

static const struct font *search_installed(struct chooser *chooser, struct cluster cluster)
{
	const struct font *own = chooser->runs->own;
	g_autofree gunichar *characters = g_new(gunichar, cluster.end - cluster.start);
	struct font_query query = {characters, 0, prefers_color(cluster), own->bold, own->italic};
	int index = 0;

	cluster_for_each(at, cluster)
		if (at == cluster.start || !is_modifier(g_utf8_get_char(at)))
			characters[query.count++] = g_utf8_get_char(at);

	chooser->would_wait |= chooser->dry && !installed_fonts_are_listed();
	g_autofree char *path =
		chooser->would_wait ? NULL : installed_fonts_find_fallback(&query, &index);

	chooser->would_wait |= chooser->dry && path && !font_is_open(path, index);
	if (!path || chooser->would_wait)
		return NULL;
	return keep_installed(chooser->runs, font_open_fallback(path, index));
}

static const struct font *choose_installed(struct chooser *chooser, struct cluster cluster)
{
	const GUnicodeScript script = g_unichar_get_script(g_utf8_get_char(cluster.start));

	if (script <= G_UNICODE_SCRIPT_INHERITED || script != chooser->last_script ||
	    !chooser->last_fallback || !covers(chooser->last_fallback, cluster))
		chooser->last_fallback = search_installed(chooser, cluster);
	chooser->last_script = script;
	return chooser->last_fallback;
}

/* A font that somebody chose keeps its own emoji, unless a selector asks for colour. The default
 * font has some as line drawings, which nobody who types one means. */
static bool demands_color(const struct chooser *chooser, struct cluster cluster)
{
	const struct font *own = chooser->runs->own;

	return prefers_color(cluster) && !own->has_color &&
	       (own == chooser->standard || contains(cluster, EMOJI_SELECTOR) || !covers(own, cluster));
}

/* Returns NULL if no one font has the whole cluster. */
static const struct font *choose(struct chooser *chooser, struct cluster cluster)
{
	const struct font *own = chooser->runs->own;

	if (demands_color(chooser, cluster)) {
		const struct font *emoji = search_installed(chooser, cluster);
		if (emoji && emoji->has_color)
			return emoji;
	}
	if (covers(own, cluster))
		return own;
	if (own != chooser->standard && covers(chooser->standard, cluster))
		return chooser->standard;
	return choose_installed(chooser, cluster);
}

/* Pango finds Thai words by dictionary within each run, so only a space may end such a run. */
static bool continues(const struct font_run *run, const char *text, int start,
                      const struct font *font)
{
	if (run->font != font)
		return false;
	if (text[start - 1] == ' ')
		return start - run->start < LONG_RUN;
	return start - run->start < 2 * LONG_RUN ||
	       g_unichar_break_type(g_utf8_get_char(text + start)) == G_UNICODE_BREAK_COMPLEX_CONTEXT;
}

static void add_run(struct font_runs *runs, struct cluster cluster, const struct font *font)
{
	const int start = (int)(cluster.start - runs->text), end = (int)(cluster.end - runs->text);
	const int last = runs->all.count - 1;

	if (last >= 0 && continues(&runs->all.items[last], runs->text, start, font))
		runs->all.items[last].end = end;
	else
		array_append(&runs->all, (struct font_run){start, end, font});
}

static void note_missing(struct font_runs *runs, gunichar character)
{
	array_for_each(noted, &runs->missing)
		if (*noted == character)
			return;
	array_append(&runs->missing, character);
}

/* A missing character is drawn as the default font's box. */
static void add_each_character(struct chooser *chooser, struct cluster cluster)
{
	const struct font *font = NULL;

	cluster_for_each(at, cluster) {
		const struct cluster character = {at, g_utf8_next_char(at)};
		if (!font || !covers(font, character))
			font = choose(chooser, character);
		if (!font)
			note_missing(chooser->runs, g_utf8_get_char(at));
		add_run(chooser->runs, character, font ?: chooser->standard);
	}
}

static void add_each_cluster(struct chooser *chooser, struct cluster whole)
{
	const int count = (int)g_utf8_strlen(whole.start, -1);
	g_autofree PangoLogAttr *breaks = g_new0(PangoLogAttr, count + 1);
	struct cluster cluster = {whole.start, whole.start};

	pango_default_break(whole.start, (int)(whole.end - whole.start), NULL, breaks, count + 1);
	for (int i = 1; i <= count; i++) {
		cluster.end = g_utf8_next_char(cluster.end);
		if (i < count && !breaks[i].is_cursor_position)
			continue;

		const struct font *font = choose(chooser, cluster);
		if (font)
			add_run(chooser->runs, cluster, font);
		else
			add_each_character(chooser, cluster);
		cluster.start = cluster.end;
	}
}

/* Returns whether a dry run would have read the disk. */
static bool cut_runs(struct font_runs *runs, const char *text, const struct font *own, bool dry)
{
	struct error unreported;
	struct chooser chooser = {runs, font_default(&unreported), dry};

	g_assert(chooser.standard);
	*runs = (struct font_runs){without_controls(text), own ?: chooser.standard};
	const struct cluster whole = {runs->text, strchr(runs->text, '\0')};
	if (whole.end - whole.start < LONG_RUN && maps_each(runs->own, whole) && !has_emoji(whole))
		add_run(runs, whole, runs->own);
	else
		add_each_cluster(&chooser, whole);
	return chooser.would_wait;
}

void font_runs_init(struct font_runs *runs, const char *text, const struct font *own)
{
	cut_runs(runs, text, own, false);
}

void font_runs_finish(struct font_runs *runs)
{
	array_release_each(&runs->installed, resource_unref);
	g_free(runs->missing.items);
	g_free(runs->all.items);
	g_free(runs->text);
}

bool font_runs_would_wait(const char *text, const struct font *own)
{
	struct font_runs runs;
	const bool would_wait = cut_runs(&runs, text, own, true);

	font_runs_finish(&runs);
	return would_wait;
}
