#include "check.h"

#include "base/did_you_mean.h"
#include "base/text.h"

static void assert_scans_like_strtod(const char *text)
{
	char *end = NULL;
	const double expected = strtod(text, &end);
	double number = 0;

	if (end == text || !isfinite(expected)) {
		assert_null(text_scan_number(text, &number));
		return;
	}
	assert_ptr_equal(text_scan_number(text, &number), end);
	assert_near(number, expected, 0);
}

static void decimals_round_exactly_as_strtod_does(void **state)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(1);
	for (int i = 0; i < 100000; i++) {
		char text[64];
		g_snprintf(text, sizeof(text), "%.*f", i % 19,
		           g_rand_double_range(rand, -1, 1) * pow(10, i % 13));
		assert_scans_like_strtod(text);
	}
}

static void any_jumble_of_digits_ends_where_strtod_ends(void **state)
{
	static const char alphabet[] = "00123456789..--+eE ,";
	g_autoptr(GRand) rand = g_rand_new_with_seed(2);

	for (int i = 0; i < 100000; i++) {
		char text[24] = "";
		for (int place = 0; place < i % COUNT_OF(text); place++)
			text[place] = alphabet[g_rand_int_range(rand, 0, COUNT_OF(alphabet) - 1)];
		assert_scans_like_strtod(text);
	}
	assert_scans_like_strtod("nan");
	assert_scans_like_strtod("-inf");
}

static void lists_are_split_at_spaces_or_commas(void **state)
{
	static const char *const lists[] = {"1 -2.5 3", "1,-2.5,3", " 1, -2.5 ,\t3, ", "+1 -25e-1 3."};
	struct error error;

	for (int i = 0; i < COUNT_OF(lists); i++) {
		double numbers[3] = {0};
		assert_int_equal(text_parse_numbers(lists[i], numbers, 3, &error), 3);
		assert_point(VEC3((float)numbers[0], (float)numbers[1], (float)numbers[2]), 1, -2.5f, 3);
	}
}

static void doubtful_lists_are_refused(void **state)
{
	static const char *const lists[] = {"1,5 2", "1,,2", "1 2m", "1-2", "1.2.3", "1e99", "nan"};
	struct error error;
	double numbers[3];

	for (int i = 0; i < COUNT_OF(lists); i++)
		assert_int_equal(text_parse_numbers(lists[i], numbers, 3, &error), -1);
}

static void assert_suggests(const char *typed, const char *meant)
{
	static const char *const names[] = {
		"left_knee", "left_heel", "right_heel", "left_ear", "left_wrist",
		"head",      "position",  "deg",        "radar",    "Spine",
		"quad",      "color",     "back_color", "up",       "warehouse_robot/radar"};
	g_autofree char *text = meant ? g_strdup_printf("; did you mean '%s'?", meant) : g_strdup("");
	struct suggestion nearest = {.typed = typed};

	for (int name = 0; name < COUNT_OF(names); name++)
		suggestion_consider(&nearest, names[name]);
	assert_string_equal(suggestion_text(&nearest), text);
}

static void misspellings_synonyms_and_short_forms_get_a_suggestion(void **state)
{
	static const char *const cases[][2] = {{"left_hele", "left_heel"},
	                                       {"rigth_heel", "right_heel"},
	                                       {"HEAD", "head"},
	                                       {"LeftKnee", "left_knee"},
	                                       {"postoin", "position"},
	                                       {"upp", "up"},
	                                       {"rotation", "deg"},
	                                       {"Plane", "quad"},
	                                       {"colour", "color"},
	                                       {"back_tint", "back_color"},
	                                       {"left_hand", "left_wrist"},
	                                       {"pos", "position"},
	                                       {"knee", "left_knee"},
	                                       {"warehouse_robot/rader", "warehouse_robot/radar"}};

	for (int i = 0; i < COUNT_OF(cases); i++)
		assert_suggests(cases[i][0], cases[i][1]);
}

static void unrelated_names_get_none(void **state)
{
	static const char *const cases[] = {
		"gripper", "blink", "hand", "left_arm", "duration", "x", "", "_", "warehouse_robot/lidar",
		"cube"};

	for (int i = 0; i < COUNT_OF(cases); i++)
		assert_suggests(cases[i], NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(decimals_round_exactly_as_strtod_does),
		cmocka_unit_test(any_jumble_of_digits_ends_where_strtod_ends),
		cmocka_unit_test(lists_are_split_at_spaces_or_commas),
		cmocka_unit_test(doubtful_lists_are_refused),
		cmocka_unit_test(misspellings_synonyms_and_short_forms_get_a_suggestion),
		cmocka_unit_test(unrelated_names_get_none),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
