/* These need no GPU, so they also run on the Pi's architectures and its release of Pango. The
 * widths are those of the default font's hmtx table, in thousandths of an em. */
#include "check.h"

#include <hb.h>

#include "load/text/typesetter.h"

enum { PIXELS = 100, LINE = 100 };

static const struct font *default_font(void)
{
	struct error error;
	const struct font *font = font_default(&error);

	assert_non_null(font);
	return font;
}

/* `expected` has the characters of the glyphs, line by line and from the left. */
static void assert_sets(const char *text, int width, const char *expected, int height)
{
	const struct font *font = default_font();
	struct font_runs runs;

	font_runs_init(&runs, text, NULL);
	const struct shaped_text shaped =
		shape_text(&runs, PIXELS, ALIGN_LEFT, (struct size){width, 900});

	assert_int_equal(shaped.size.height, height);
	assert_int_equal(shaped.glyphs.count, g_utf8_strlen(expected, -1));
	array_for_each(glyph, &shaped.glyphs) {
		hb_codepoint_t id = 0;
		hb_font_get_nominal_glyph(font->shaper, g_utf8_get_char(expected), &id);
		assert_int_equal(glyph->id, id);
		expected = g_utf8_next_char(expected);
	}
	g_free(shaped.glyphs.items);
	font_runs_finish(&runs);
}

static void hebrew_runs_leftwards_around_a_number(void **state)
{
	assert_sets("\u05d0\u05d1 12 \u05d2", 0, "\u05d2 12 \u05d1\u05d0", LINE);
}

static void accents_compose_and_invisible_characters_go(void **state)
{
	assert_sets("\ufeffe\u0301\u200b\u00adx\ufe00", 0, "\u00e9x", LINE);
}

static void a_word_is_cut_without_a_hyphen_unless_it_has_a_soft_one(void **state)
{
	assert_sets("AAAAA", 70, "AAAAA", 3 * LINE / 2);
	assert_sets("AA\u00adAA", 220, "AA\u2010AA", 2 * LINE);
}

static void a_line_longer_than_a_texture_is_cut_into_tiles(void **state)
{
	struct error error;
	struct typesetter *typesetter = typesetter_create(&error);
	g_autofree char *text = g_strnfill(100, 'A');
	const struct text_image *image =
		typesetter_set(typesetter, &(struct text_request){text, NULL, PIXELS, .zoom = 1});

	assert_near(image->size.width, 100 * 66.7, 1);
	assert_int_equal(image->tiles.count, 4);
	assert_near(image->tiles.items[3].place.x - image->tiles.items[0].place.x, 3 * 2048, 0);
	resource_unref(typesetter);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hebrew_runs_leftwards_around_a_number),
		cmocka_unit_test(accents_compose_and_invisible_characters_go),
		cmocka_unit_test(a_word_is_cut_without_a_hyphen_unless_it_has_a_soft_one),
		cmocka_unit_test(a_line_longer_than_a_texture_is_cut_into_tiles),
	};
	g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
