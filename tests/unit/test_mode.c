/* The choice of a mode, from lists like those that real screens give. */
#include "check.h"

#include "output/kms/mode_selection.h"

/* A mode is WIDTHxHEIGHT@HZ, then i if it is interlaced, * if the screen prefers it, and ! if the
 * kernel's video= option names it. Lists are in the kernel's order: the preferred mode, then by
 * falling area and rate. */
#define TV_UP_TO_1080P \
	"1920x1080@60 1920x1080@59.94 1920x1080@60i 1920x1080@50 1920x1080@50i 1920x1080@30 " \
	"1920x1080@25 1920x1080@24 1680x1050@59.88 1600x900@60 1280x1024@75.02 1280x1024@60.02 " \
	"1280x720@60 1280x720@59.94 1280x720@50 1024x768@75.03 1024x768@60 720x576@50 720x480@59.94 " \
	"640x480@75 640x480@59.94"

/* A stock Pi 4 prunes every 4K mode above 30 Hz, the preferred one included. */
#define TV_4K_ON_PI_4 \
	"4096x2160@30 4096x2160@29.97 4096x2160@24 3840x2160@30 3840x2160@25 3840x2160@24 " \
	"2560x1440@59.95 1920x1080@120 1920x1080@100 " TV_UP_TO_1080P

#define GAMING_MONITOR \
	"1920x1080@144* 1920x1080@119.98 1920x1080@99.93 1920x1080@74.97 1920x1080@60 " \
	"1920x1080@59.94 1920x1080@50 1280x1024@75.02 1280x720@60 640x480@59.94"

static drmModeModeInfo parse_mode(const char *text)
{
	drmModeModeInfo mode = {.htotal = 5000, .vtotal = 4000};
	char *rest = NULL;

	mode.hdisplay = strtol(text, &rest, 10);
	mode.vdisplay = strtol(rest + 1, &rest, 10);
	mode.clock = lround(g_ascii_strtod(rest + 1, &rest) * (strchr(text, 'i') ? 10000 : 20000));
	mode.flags = strchr(rest, 'i') ? DRM_MODE_FLAG_INTERLACE : 0;
	mode.type = (strchr(rest, '*') ? DRM_MODE_TYPE_PREFERRED : 0) |
	            (strchr(rest, '!') ? DRM_MODE_TYPE_USERDEF : 0);
	return mode;
}

/* Checks the first choices, each made once those before it have been refused. One that the plane
 * scales ends with the buffer's size, as in 3840x2160@30/1920x1080. */
static void expect(const char *modes, struct mode_constraints terms, const char *expected)
{
	g_auto(GStrv) words = g_strsplit(modes, " ", -1);
	g_autoptr(GString) choices = g_string_new(NULL);
	drmModeModeInfo list[64];
	drmModeConnector connector = {.modes = list};

	for (char **word = words; *word; word++)
		list[connector.count_modes++] = parse_mode(*word);
	while (choices->len < strlen(expected)) {
		const struct mode_choice choice = mode_choose(&connector, terms);
		g_string_append_printf(choices, "%s%dx%d@%.4g%s", choices->len ? " " : "",
		                       choice.mode.hdisplay, choice.mode.vdisplay,
		                       mode_refresh(&choice.mode),
		                       choice.mode.flags & DRM_MODE_FLAG_INTERLACE ? "i" : "");
		if (!size_equal(choice.buffer, mode_size(&choice.mode)))
			g_string_append_printf(choices, "/%dx%d", choice.buffer.width, choice.buffer.height);
		array_append(&terms.refused, choice.mode);
	}
	g_free(terms.refused.items);
	assert_string_equal(choices->str, expected);
}

static const struct mode_constraints scaling = {.may_scale = true}, no_scaling = {0};

static void with_no_preferred_mode_it_takes_the_largest_within_1080p(void **state)
{
	expect(TV_4K_ON_PI_4, scaling, "1920x1080@60");
	expect(TV_4K_ON_PI_4, no_scaling, "1920x1080@60");
	/* A 1440p monitor on a Pi 3, and then a screen with no EDID. */
	expect("2048x1152@60 1920x1200@59.95 1920x1080@60 1600x1200@60", scaling, "1920x1080@60");
	expect("1024x768@60 800x600@60.32 800x600@56.25 848x480@60 640x480@59.94", scaling,
	       "1024x768@60");
	expect("4096x2160@30 3840x2160@30", scaling, "3840x2160@30/1920x1080");
}

static void a_modest_screen_keeps_its_preferred_mode(void **state)
{
	expect("1920x1080@50* " TV_UP_TO_1080P, scaling, "1920x1080@50");
	expect("1920x1080@59.94* " TV_UP_TO_1080P, scaling, "1920x1080@59.94");
	expect("1360x768@60.02* " TV_UP_TO_1080P, scaling, "1360x768@60.02");
	expect("1920x1200@59.95* 1920x1080@60", scaling, "1920x1200@59.95");
	expect("800x480@60.05* 640x480@59.94", scaling, "800x480@60.05");
	expect("1024x600@43* 640x480@59.94", scaling, "1024x600@43");
	expect("720x1280@60.04*", scaling, "720x1280@60.04");
	expect("720x480@59.94i* 720x576@50i 720x288@50.08 720x240@60.05", scaling, "720x480@59.94i");
}

static void interlacing_loses_to_a_full_rate_but_not_to_that_of_film(void **state)
{
	expect("1920x1080@60i* 1920x1080@60", scaling, "1920x1080@60");
	expect("1920x1080@60i* 1920x1080@24 1280x720@60", scaling, "1920x1080@60i");
	expect("1920x1080@60i 1920x1080@24 1280x720@60", scaling, "1280x720@60");
}

static void a_large_screen_keeps_its_shape(void **state)
{
	expect("3840x2160@60* 4096x2160@60 " TV_4K_ON_PI_4, scaling, "1920x1080@60");
	expect("3840x2160@30* " TV_UP_TO_1080P, scaling, "1920x1080@60");
	expect("2560x1600@59.97* 1920x1200@59.95 1920x1080@60 1680x1050@59.95", scaling,
	       "1680x1050@59.95");
	expect("3840x2160@30* 1024x768@60", scaling, "3840x2160@30/1920x1080");
	expect("4096x2160@30* 1920x1080@60", scaling, "1920x1080@60");
	expect("3440x1440@30* 2560x1080@60 1920x1080@60", scaling, "2560x1080@60/1920x810");
	expect("2560x1600@60* 1920x1080@60 640x400@60", scaling, "2560x1600@60/1728x1080");
	expect("2560x1600@60* 1920x1200@60 1280x800@60", scaling, "2560x1600@60/1728x1080");
	expect("2560x1440@60* 1280x720@60", scaling, "2560x1440@60/1920x1080");
	expect("2560x1440@60* 1280x720@60", no_scaling, "1280x720@60");

	const char *ultrawide = "3440x1440@99.98* 3440x1440@59.97 3440x1440@49.99 2560x1440@59.95 "
							"2560x1080@60 " TV_UP_TO_1080P;
	expect(ultrawide, scaling, "3440x1440@59.97/1920x804");
	expect(ultrawide, no_scaling, "1920x1080@60");
	expect("2560x1080@60*", no_scaling, "2560x1080@60");
}

static void auto_stays_at_or_below_60_hz_where_it_can(void **state)
{
	expect(GAMING_MONITOR, scaling, "1920x1080@60");
	expect("2560x1440@165* 2560x1440@59.95 1920x1080@119.9 1920x1080@60", scaling, "1920x1080@60");
	expect("1280x1024@75.02* 1280x1024@60.02 1024x768@60", scaling, "1280x1024@60.02");
	expect("1920x1080@75* 1920x1080@50", scaling, "1920x1080@50");
	expect("1920x1080@144* 1280x1024@60.02 1280x720@60", scaling, "1280x720@60");
	expect("1280x800@74.99* 1920x1080@60 1680x1050@59.95 1440x900@59.89", scaling,
	       "1440x900@59.89");
	expect("1080x1920@120* 1080x1920@90", scaling, "1080x1920@90");
	expect("800x480@65.68* 640x480@59.94", scaling, "800x480@65.68");
	expect("800x480@65.68* 800x480@59.9", scaling, "800x480@59.9");
}

static void the_kernels_video_option_names_the_size(void **state)
{
	expect("1920x1080@60* 1280x720@60 1280x720@50!", scaling, "1280x720@50");
	expect("1024x768@60 800x480@65!", scaling, "800x480@65");
	expect("1920x1080@60* 1280x720@120! 1280x720@50", scaling, "1280x720@50");
}

static void keys_outrank_all_of_that(void **state)
{
	expect(GAMING_MONITOR, (struct mode_constraints){.refresh = 144}, "1920x1080@144");
	expect(GAMING_MONITOR, (struct mode_constraints){.size = {1280, 1024}}, "1280x1024@75.02");
	expect(TV_4K_ON_PI_4, (struct mode_constraints){.refresh = 24}, "1920x1080@24");
	expect(TV_4K_ON_PI_4, (struct mode_constraints){{3840, 2160}, .may_scale = true},
	       "3840x2160@30");
	expect(TV_4K_ON_PI_4, (struct mode_constraints){.size = {50, 50}}, "1920x1080@60");
}

static void refused_modes_give_way_by_rate_then_size_then_shape(void **state)
{
	expect("1920x1080@60* " TV_UP_TO_1080P, scaling,
	       "1920x1080@60 1920x1080@50 1600x900@60 1280x720@60 1280x720@50 1680x1050@59.88 "
	       "1280x1024@60.02 1024x768@60 720x576@50 720x480@59.94 640x480@59.94 1920x1080@30");
	expect(GAMING_MONITOR, (struct mode_constraints){.size = {1280, 720}},
	       "1280x720@60 1920x1080@60 1920x1080@50 640x480@59.94 1920x1080@74.97");
	expect("1360x768@60.02* " TV_UP_TO_1080P, scaling, "1360x768@60.02 1280x720@60");
	/* With none left, it starts again. */
	expect("800x480@60* 640x480@60", scaling, "800x480@60 640x480@60 800x480@60");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(with_no_preferred_mode_it_takes_the_largest_within_1080p),
		cmocka_unit_test(a_modest_screen_keeps_its_preferred_mode),
		cmocka_unit_test(interlacing_loses_to_a_full_rate_but_not_to_that_of_film),
		cmocka_unit_test(a_large_screen_keeps_its_shape),
		cmocka_unit_test(auto_stays_at_or_below_60_hz_where_it_can),
		cmocka_unit_test(the_kernels_video_option_names_the_size),
		cmocka_unit_test(keys_outrank_all_of_that),
		cmocka_unit_test(refused_modes_give_way_by_rate_then_size_then_shape),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
