/* The governor against a simulated GPU. */
#include "check.h"

#include "output/governor.h"

#define PERIOD (SECOND / 60)

enum {
	ANTIALIAS = 1 << SAVING_ANTIALIAS,
	SHADOWS = 1 << SAVING_SHADOWS,
	SOME_PIXELS = 1 << SAVING_SOME_PIXELS,
	ALL = (1 << SAVING_COUNT) - 1,
};

struct load {
	double ms;                  /* at full quality */
	double gains[SAVING_COUNT]; /* how many times quicker each saving makes it */
	unsigned allowed;
};

static struct load gpu_bound(double ms)
{
	return (struct load){ms, {1.5, 1.3, 1.6, 2}, ALL};
}

/* Returns how often the picture changed. The first frame after each change compiles a shader. */
static int run(struct governor *governor, struct load load, double seconds)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(1);
	unsigned drawn_with = governor->savings;
	int changes = 0;

	for (nanoseconds time = 0; time < from_seconds(seconds);) {
		double ms = load.ms * g_rand_double_range(rand, 0.9, 1.1);
		for (enum saving saving = 0; saving < SAVING_COUNT; saving++)
			ms /= saves(governor->savings, saving) ? load.gains[saving] : 1;
		if (drawn_with != governor->savings) {
			drawn_with = governor->savings;
			changes++;
			ms += 400;
		}

		const nanoseconds work = from_seconds(ms / 1000);
		governor_note(governor, (struct governed_frame){work, PERIOD, work > PERIOD, load.allowed});
		time += (work / PERIOD + 1) * PERIOD;
	}
	return changes;
}

static void it_saves_just_enough_and_then_holds_still(void **state)
{
	static const struct {
		double ms;
		unsigned savings;
	} cases[] = {{14, 0},
	             {17, ANTIALIAS},
	             {27, ANTIALIAS | SHADOWS},
	             {40, ANTIALIAS | SHADOWS | SOME_PIXELS},
	             {200, ALL}};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct governor governor = {0};
		run(&governor, gpu_bound(cases[i].ms), 15);
		assert_int_equal(governor.savings, cases[i].savings);
		assert_int_equal(run(&governor, gpu_bound(cases[i].ms), 3600), 0);
	}
}

static void it_recovers_when_the_load_has_gone(void **state)
{
	struct governor governor = {0};
	run(&governor, gpu_bound(200), 30);
	assert_int_equal(run(&governor, gpu_bound(8), 40), 4);
	assert_int_equal(governor.savings, 0);
}

static void a_hiccup_changes_nothing(void **state)
{
	struct governor governor = {0};
	for (int i = 0; i < 100; i++)
		assert_int_equal(run(&governor, gpu_bound(8), 5) + run(&governor, gpu_bound(80), 0.5), 0);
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

static void a_saving_that_gains_nothing_is_taken_back_for_good(void **state)
{
	struct governor governor = {0};
	const struct load load = {40, {1, 1.5, 1, 1}, ALL};

	run(&governor, load, 40);
	assert_int_equal(governor.savings, SHADOWS);
	assert_int_equal(run(&governor, load, 3600), 0);
}

/* A gain this large is not believed, so it keeps expecting room where there is none. */
static void wrong_hopes_are_tried_ever_more_rarely(void **state)
{
	struct governor governor = {0};
	const struct load load = {20, {10, 1, 1, 1}, ALL};

	assert_in_range(run(&governor, load, 3600), 3, 11);
	assert_in_range(run(&governor, load, 3600), 0, 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_saves_just_enough_and_then_holds_still),
		cmocka_unit_test(it_recovers_when_the_load_has_gone),
		cmocka_unit_test(a_hiccup_changes_nothing),
		cmocka_unit_test(what_is_set_is_passed_over_and_given_back_at_once),
		cmocka_unit_test(a_saving_that_gains_nothing_is_taken_back_for_good),
		cmocka_unit_test(wrong_hopes_are_tried_ever_more_rarely),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
