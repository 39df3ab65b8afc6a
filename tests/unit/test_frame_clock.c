#include "check.h"

#include "output/vblank_pacer.h"

static struct frame_clock ticked_at_1_second(double refresh, bool has_screen)
{
	struct frame_clock clock = {0};
	frame_clock_set(&clock, refresh, has_screen);
	frame_clock_tick(&clock, SECOND, SECOND + MILLISECOND);
	return clock;
}

static void late_wakeups_do_not_slow_the_rate(void **state)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(1);
	struct frame_clock clock = ticked_at_1_second(60, false);

	for (int frame = 1; frame < 3600; frame++) {
		const nanoseconds start = clock.due + g_rand_int_range(rand, 0, 4 * MILLISECOND);
		frame_clock_set(&clock, 60, false);
		frame_clock_tick(&clock, start, start + 5 * MILLISECOND);
	}
	assert_near(to_seconds(clock.due), 61, 1e-5);
}

static void a_pause_is_not_made_up_for_with_a_burst(void **state)
{
	struct frame_clock clock = ticked_at_1_second(50, false);
	frame_clock_tick(&clock, 9 * SECOND, 9 * SECOND + MILLISECOND);
	assert_int_equal(clock.due, 9 * SECOND + 20 * MILLISECOND);
}

static void a_slow_renderer_leaves_time_for_clients(void **state)
{
	struct frame_clock clock = ticked_at_1_second(50, false);
	const nanoseconds end = clock.due + 100 * MILLISECOND;
	frame_clock_tick(&clock, clock.due, end);
	assert_in_range(clock.due - end, 10 * MILLISECOND, 50 * MILLISECOND);
}

static void with_a_screen_a_frame_is_due_just_before_the_vblank(void **state)
{
	assert_in_range(ticked_at_1_second(50, true).due - SECOND, 19 * MILLISECOND,
	                20 * MILLISECOND - 1);
}

static void a_refresh_of_0_never_waits(void **state)
{
	struct frame_clock clock = ticked_at_1_second(1, false);
	frame_clock_set(&clock, 0, false);
	assert_true(clock.due <= SECOND);
	frame_clock_tick(&clock, 2 * SECOND, 3 * SECOND);
	assert_true(clock.due <= 3 * SECOND);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(late_wakeups_do_not_slow_the_rate),
		cmocka_unit_test(a_pause_is_not_made_up_for_with_a_burst),
		cmocka_unit_test(a_slow_renderer_leaves_time_for_clients),
		cmocka_unit_test(with_a_screen_a_frame_is_due_just_before_the_vblank),
		cmocka_unit_test(a_refresh_of_0_never_waits),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
