/* The governor against a simulated GPU. */
#include "check.h"

#include "output/quality_governor.h"

#define PERIOD (SECOND / 60)

enum {
	ANTIALIAS = 1 << SAVING_ANTIALIAS,
	SHADING = 1 << SAVING_SHADING,
	SHADOWS = 1 << SAVING_SHADOWS,
	SOME_PIXELS = 1 << SAVING_SOME_PIXELS,
	FRAME_RATE = 1 << SAVING_FRAME_RATE,
	UP_TO_SHADOWS = ANTIALIAS | SHADING | SHADOWS,
	ALL = (1 << SAVING_COUNT) - 1,
};

static const struct size full_hd = {1920, 1080}, hd = {1280, 720}, panel = {800, 480};

struct load {
	double ms;                  /* at full quality */
	double gains[SAVING_COUNT]; /* how many times quicker each saving makes it */
	unsigned allowed;
	enum gpu_model model;
	unsigned needless;
	bool still, no_vblanks;
	bool uneven; /* Two frames in three cost almost nothing. */
};

struct outcome {
	int changes, frames;
	int frames_to_last_change;
};

static struct load gpu_bound(double ms)
{
	return (struct load){ms, {1.5, 1.25, 1.3, 1.6, 1, 2}, ALL};
}

/* The first frame after each change compiles a shader. */
static struct outcome run(struct governor *governor, struct load load, double seconds)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(1);
	struct outcome outcome = {0};

	governor_set(governor, (struct governor_config){load.model, full_hd, PERIOD, load.allowed,
	                                                .needless = load.needless});
	unsigned drawn_with = governor->savings;
	for (nanoseconds time = 0; time < from_seconds(seconds);) {
		const unsigned savings = governor->savings;
		double ms = load.ms * g_rand_double_range(rand, 0.9, 1.1);
		for (enum saving saving = 0; saving < SAVING_COUNT; saving++)
			ms /= saves(savings, saving) ? load.gains[saving] : 1;
		if (load.uneven && outcome.frames % 3)
			ms /= 100;
		if (drawn_with != savings) {
			drawn_with = savings;
			outcome.changes++;
			outcome.frames_to_last_change = outcome.frames;
			ms += 400;
		}

		const nanoseconds work = from_seconds(ms / 1000);
		const int interval = savings & FRAME_RATE ? 2 : 1;
		const enum flip_result paced = work > interval * PERIOD ? FLIP_LATE : FLIP_ON_TIME;

		governor_count_frame(governor);
		const bool wanted = governor_wants_frame(governor);
		governor_note(governor, (struct frame_sample){work, load.no_vblanks ? FLIP_UNPACED : paced,
		                                              .requested = !load.still || !outcome.frames});
		outcome.frames++;
		time += MAX(work / PERIOD + 1, interval) * PERIOD;
		if (load.still && !wanted && governor->savings == savings)
			break;
	}
	return outcome;
}

static void it_saves_just_enough_and_then_holds_still(void **state)
{
	static const struct {
		double ms;
		unsigned savings;
	} cases[] = {{14, 0},
	             {17, ANTIALIAS},
	             {26, ANTIALIAS | SHADING},
	             {34, UP_TO_SHADOWS},
	             {50, UP_TO_SHADOWS | SOME_PIXELS},
	             {100, UP_TO_SHADOWS | SOME_PIXELS | FRAME_RATE},
	             {250, ALL}};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct governor governor = {0};
		run(&governor, gpu_bound(cases[i].ms), 15);
		assert_int_equal(governor.savings, cases[i].savings);
		assert_int_equal(run(&governor, gpu_bound(cases[i].ms), 3600).changes, 0);
	}
}

static void it_recovers_when_the_load_has_gone(void **state)
{
	struct governor governor = {0};
	run(&governor, gpu_bound(200), 30);
	assert_int_equal(run(&governor, gpu_bound(6), 50).changes, SAVING_COUNT);
	assert_int_equal(governor.savings, 0);
}

static void a_hiccup_changes_nothing(void **state)
{
	struct governor governor = {0};
	for (int i = 0; i < 100; i++) {
		assert_int_equal(run(&governor, gpu_bound(8), 5).changes, 0);
		assert_int_equal(run(&governor, gpu_bound(i % 2 ? 80 : 3000), 0.5).changes, 0);
	}
}

static void what_is_set_is_passed_over_and_given_back_at_once(void **state)
{
	struct governor governor = {0};
	struct load load = gpu_bound(200);

	load.allowed = SHADOWS;
	run(&governor, load, 30);
	assert_int_equal(governor.savings, SHADOWS);
	load.allowed = 0;
	run(&governor, load, 0.01);
	assert_int_equal(governor.savings, 0);
}

static void a_needless_saving_is_passed_over_and_the_others_stay(void **state)
{
	struct governor governor = {0};
	struct load plain = gpu_bound(28);

	plain.needless = SHADING;
	run(&governor, plain, 15);
	assert_int_equal(governor.savings, ANTIALIAS | SHADOWS);
	assert_int_equal(run(&governor, gpu_bound(35), 15).changes, 1);
	assert_int_equal(governor.savings, UP_TO_SHADOWS);
	run(&governor, plain, 0.01);
	assert_int_equal(governor.savings, ANTIALIAS | SHADOWS);
}

/* The CPU is the limit here, so only shadows and the frame rate help. */
static void a_saving_that_gains_nothing_is_taken_back_for_good(void **state)
{
	struct governor governor = {0};
	struct load load = {40, {1, 1, 1.5, 1, 1, 1}, ALL};

	run(&governor, (struct load){8, .allowed = ALL}, 5);
	run(&governor, load, 40);
	assert_int_equal(governor.savings, SHADOWS | FRAME_RATE);
	assert_int_equal(run(&governor, load, 3600).changes, 0);
}

/* At first the gain seems too large to be true, so the governor expects room where there is none.
 */
static void a_hopeless_step_is_tried_once_until_the_scene_is_lighter(void **state)
{
	struct governor governor = {0};
	struct load load = {20, {10, 1, 1, 1, 1, 1}, ALL};

	assert_int_equal(run(&governor, load, 24 * 3600).changes, 3);
	assert_int_equal(governor.savings, ANTIALIAS);
	load.ms = 8;
	run(&governor, load, 30);
	assert_int_equal(governor.savings, 0);
}

static void so_it_is_if_the_average_frame_would_fit(void **state)
{
	struct governor governor = {0};
	const struct load load = {22, {2, 1, 1, 1, 1, 1}, ALL, .uneven = true};

	assert_int_equal(run(&governor, load, 24 * 3600).changes, 3);
}

static void a_load_that_ends_with_a_saving_does_not_make_it_last(void **state)
{
	struct governor governor = {0};

	run(&governor, gpu_bound(2), 5);
	while (!governor.savings)
		run(&governor, gpu_bound(45), 0.01);
	run(&governor, gpu_bound(2), 10);
	assert_int_equal(governor.savings, 0);
}

static void frames_of_seconds_get_to_the_least_picture_in_a_few_frames(void **state)
{
	for (int light_seconds = 0; light_seconds <= 10; light_seconds += 10) {
		struct governor governor = {0};
		run(&governor, gpu_bound(2), light_seconds);

		const struct outcome outcome = run(&governor, gpu_bound(3000), 600);
		assert_int_equal(governor.savings, ALL);
		assert_in_range(outcome.frames_to_last_change, 3, 4);
	}
}

/* A frame takes the CPU's time plus a multiple of the board's estimate. Returns the number of
 * changes. */
static int run_board(struct governor *governor, enum gpu_model model, double cpu_ms,
                     double gpu_factor, double seconds)
{
	int changes = 0;

	governor_set(governor, (struct governor_config){model, full_hd, PERIOD, ALL});
	for (nanoseconds time = 0; time < from_seconds(seconds);) {
		const unsigned savings = governor->savings;
		const double gpu = gpu_factor * (double)estimate_frame(model, full_hd, savings).typical;
		const nanoseconds work = from_seconds(cpu_ms / 1000) + (nanoseconds)gpu;
		const nanoseconds vblanks = (work + MILLISECOND / 2) / PERIOD + 1;
		const int interval = savings & FRAME_RATE ? 2 : 1;

		governor_count_frame(governor);
		governor_note(governor,
		              (struct frame_sample){work, vblanks > interval ? FLIP_LATE : FLIP_ON_TIME,
		                                    .requested = true});
		changes += governor->savings != savings;
		time += MAX(vblanks, interval) * PERIOD;
	}
	return changes;
}

/* The overload comes three times, the first of them at the start. */
static void check_recovery(enum gpu_model model, double cpu_ms, double extra_ms, double gpu_factor,
                           double seconds)
{
	struct governor undisturbed = {0}, governor = {0};

	run_board(&undisturbed, model, cpu_ms, 1, 20);
	for (int i = 0; i < 3; i++) {
		run_board(&governor, model, cpu_ms + extra_ms, gpu_factor, seconds);
		run_board(&governor, model, cpu_ms, 1, 200);
		assert_int_equal(governor.savings, undisturbed.savings);
	}
}

static void each_board_gets_back_what_it_had_before_an_overload(void **state)
{
	static const double durations[] = {2, 30, 200};

	for (enum gpu_model model = MODEL_VC4; model <= MODEL_V3D_7_1; model++)
		for (int cpu_ms = 2; cpu_ms <= 4; cpu_ms += 2)
			for (size_t i = 0; i < G_N_ELEMENTS(durations); i++) {
				for (int extra_ms = 2; extra_ms <= 14; extra_ms += 2)
					check_recovery(model, cpu_ms, extra_ms, 1, durations[i]);
				check_recovery(model, cpu_ms, 0, 2, durations[i]);
				check_recovery(model, cpu_ms, 0, 10, durations[i]);
			}
}

/* The changes are one step down, and two trials that fail. */
static void an_overload_that_lasts_ends_the_trials(void **state)
{
	struct governor governor = {0};

	run_board(&governor, MODEL_V3D_4_2, 4, 1, 20);
	assert_int_equal(run_board(&governor, MODEL_V3D_4_2, 6, 1, 60), 5);
	assert_int_equal(run_board(&governor, MODEL_V3D_4_2, 6, 1, 24 * 3600), 0);
	assert_int_equal(run_board(&governor, MODEL_V3D_4_2, 4, 1, 5), 1);
	assert_int_equal(governor.savings, UP_TO_SHADOWS);
}

static unsigned start_of(enum gpu_model model, struct size size, unsigned allowed, unsigned given)
{
	struct governor governor = {0};
	governor_set(&governor, (struct governor_config){model, size, PERIOD, allowed, given});
	return governor.savings;
}

/* docs/quality.md has this table, and the figures to work it out from. */
static void each_board_starts_at_what_it_should_hold(void **state)
{
	const enum gpu_model pi3 = MODEL_VC4, pi4 = MODEL_V3D_4_2, pi5 = MODEL_V3D_7_1;

	assert_int_equal(start_of(pi3, full_hd, ALL, 0), UP_TO_SHADOWS | SOME_PIXELS);
	assert_int_equal(start_of(pi3, hd, ALL, 0), UP_TO_SHADOWS);
	assert_int_equal(start_of(pi3, panel, ALL, 0), ANTIALIAS);
	assert_int_equal(start_of(pi4, full_hd, ALL, 0), UP_TO_SHADOWS);
	assert_int_equal(start_of(pi4, hd, ALL, 0), ANTIALIAS);
	assert_int_equal(start_of(pi4, panel, ALL, 0), 0);
	assert_int_equal(start_of(pi5, full_hd, ALL, 0), 0);
	assert_int_equal(start_of(MODEL_UNKNOWN, full_hd, ALL, 0), 0);

	assert_int_equal(start_of(pi3, full_hd, ANTIALIAS | SHADOWS | FRAME_RATE, 0),
	                 ANTIALIAS | SHADOWS | FRAME_RATE);
	assert_int_equal(start_of(pi4, full_hd, ALL & ~UP_TO_SHADOWS, UP_TO_SHADOWS), 0);
}

/* Moving the samples alone would take VC4 over two refreshes, so MSAA is never tried. */
static void a_still_scene_takes_back_the_estimate_and_then_rests(void **state)
{
	struct governor governor = {0};
	const struct load load = {1, {1, 1, 1, 1, 1, 1}, ALL, MODEL_VC4, .still = true};
	const struct outcome outcome = run(&governor, load, 3600);

	assert_int_equal(governor.savings, ANTIALIAS);
	assert_int_equal(outcome.changes, 3);
	assert_in_range(outcome.frames, 32, 52);
	assert_int_equal(governor_idle_delay(&governor), 0);
	assert_int_equal(run(&governor, load, 3600).frames, 1);
}

static void a_slow_still_scene_never_steps_down(void **state)
{
	struct governor governor = {0};
	struct load load = gpu_bound(400);

	load.model = MODEL_VC4;
	load.still = true;
	assert_int_equal(run(&governor, load, 3600).changes, 0);
	assert_false(governor_wants_frame(&governor));
}

static void a_scene_at_rest_gets_back_what_fits(void **state)
{
	struct governor governor = {0};
	struct load load = gpu_bound(6);

	run(&governor, gpu_bound(200), 30);
	assert_int_equal(governor_idle_delay(&governor), 5 * SECOND);
	load.still = true;
	governor_calibrate(&governor);
	assert_in_range(run(&governor, load, 3600).frames, SAVING_COUNT * 8, SAVING_COUNT * 13);
	assert_int_equal(governor.savings, 0);
	assert_int_equal(governor_idle_delay(&governor), 0);
}

/* The scene is light only while it is still. */
static void a_scene_that_pauses_must_rest_longer_after_each_failed_trial(void **state)
{
	static const int seconds[] = {5, 20, 80, 80};
	struct governor governor = {0};
	struct load still = gpu_bound(2);

	still.still = true;
	for (size_t i = 0; i < G_N_ELEMENTS(seconds); i++) {
		run(&governor, gpu_bound(20), 4);
		assert_int_equal(governor_idle_delay(&governor), seconds[i] * SECOND);
		governor_calibrate(&governor);
		run(&governor, still, 3600);
		assert_int_equal(governor.savings, 0);
	}
}

static void a_display_without_vblanks_is_never_judged(void **state)
{
	struct governor governor = {0};
	struct load load = gpu_bound(500);

	load.no_vblanks = true;
	assert_int_equal(run(&governor, load, 600).changes, 0);
	load.model = MODEL_VC4;
	load.still = true;
	assert_in_range(run(&governor, load, 600).frames, 1, 12);
	assert_int_equal(governor_idle_delay(&governor), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_saves_just_enough_and_then_holds_still),
		cmocka_unit_test(it_recovers_when_the_load_has_gone),
		cmocka_unit_test(a_hiccup_changes_nothing),
		cmocka_unit_test(what_is_set_is_passed_over_and_given_back_at_once),
		cmocka_unit_test(a_needless_saving_is_passed_over_and_the_others_stay),
		cmocka_unit_test(a_saving_that_gains_nothing_is_taken_back_for_good),
		cmocka_unit_test(a_hopeless_step_is_tried_once_until_the_scene_is_lighter),
		cmocka_unit_test(so_it_is_if_the_average_frame_would_fit),
		cmocka_unit_test(a_load_that_ends_with_a_saving_does_not_make_it_last),
		cmocka_unit_test(frames_of_seconds_get_to_the_least_picture_in_a_few_frames),
		cmocka_unit_test(each_board_gets_back_what_it_had_before_an_overload),
		cmocka_unit_test(an_overload_that_lasts_ends_the_trials),
		cmocka_unit_test(each_board_starts_at_what_it_should_hold),
		cmocka_unit_test(a_still_scene_takes_back_the_estimate_and_then_rests),
		cmocka_unit_test(a_slow_still_scene_never_steps_down),
		cmocka_unit_test(a_scene_at_rest_gets_back_what_fits),
		cmocka_unit_test(a_scene_that_pauses_must_rest_longer_after_each_failed_trial),
		cmocka_unit_test(a_display_without_vblanks_is_never_judged),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
