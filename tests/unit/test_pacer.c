/* The pacer against a simulated screen, scheduler, GPU and sender of poses. */
#include "check.h"

#include "output/vblank_pacer.h"

#define PERIOD (SECOND / 60)

struct world {
	double cpu_ms, gpu_ms;
	double commit_ms;   /* a frame must be drawn this long before its blank's timestamp */
	double pose_gap_ms; /* on average; the scene is still between poses */
	int nonsense_every; /* so many timestamps */
	int stall_every;    /* so many frames take 50 ms more */
	bool no_vblanks;
};

struct outcome {
	double refreshes; /* from a pose's arrival to the blank that shows it, on average */
	double missed;    /* the share of frames */
	double rate;      /* frames a refresh */
	double early;     /* the share of frames that were up before their blank */
};

static nanoseconds around(GRand *rand, double ms)
{
	return from_seconds(ms / 1000 * g_rand_double_range(rand, 0.75, 1.25));
}

/* Exponential, so it has no upper bound. */
static nanoseconds random_wait(GRand *rand, double mean_ms)
{
	return from_seconds(-mean_ms / 1000 * log(1 - g_rand_double(rand)));
}

/* The screen's clock is 100 parts in a million slow. */
static struct vblank vblank_after(nanoseconds time)
{
	const nanoseconds period = PERIOD + PERIOD / 10000, count = time / period + 1;
	return (struct vblank){(unsigned)count, count * period};
}

/* Without a pacer, each frame starts straight after a blank. */
static struct outcome simulate(struct world world, struct pacer *pacer)
{
	const int frames = 100000;
	g_autoptr(GRand) rand = g_rand_new_with_seed(1);
	nanoseconds now = SECOND, next_pose = now, latency = 0;
	int poses = 0, missed = 0, early = 0;

	for (int frame = 1; frame <= frames; frame++) {
		const nanoseconds wanted = MAX(now, next_pose);
		struct frame_timing timing = {next_pose > now ? vblank_after(wanted).time : now};
		timing.target = vblank_after(timing.start).time;
		if (pacer)
			timing = pacer_plan(pacer, wanted);
		assert_true(timing.start >= wanted);

		const nanoseconds start = timing.start + random_wait(rand, 0.1);
		const bool stalls = world.stall_every && frame % world.stall_every == 0;
		const nanoseconds drawn = start + around(rand, world.cpu_ms) + around(rand, world.gpu_ms) +
		                          stalls * 50 * MILLISECOND;
		struct vblank vblank = world.no_vblanks
		                           ? (struct vblank){0, drawn}
		                           : vblank_after(drawn + from_seconds(world.commit_ms / 1000));

		for (; next_pose <= start; next_pose += random_wait(rand, world.pose_gap_ms), poses++)
			latency += vblank.time - next_pose;
		missed += vblank.time > timing.target + PERIOD / 2;
		early += vblank.time < timing.target - PERIOD / 2;
		now = vblank.time + random_wait(rand, 0.1);
		timing.drawn = drawn + around(rand, 0.15); /* it is seen a little late */
		if (world.nonsense_every && frame % world.nonsense_every == 0)
			vblank.time = g_rand_int(rand) * MILLISECOND;
		if (pacer)
			pacer_note_flip(pacer, timing, vblank, now);
	}
	return (struct outcome){(double)latency / poses / (double)PERIOD, (double)missed / frames,
	                        frames * (double)PERIOD / (double)(now - SECOND),
	                        (double)early / frames};
}

static struct outcome paced(struct world world)
{
	struct pacer pacer = {0};
	pacer_set(&pacer, 60, false);

	const struct outcome outcome = simulate(world, &pacer);
	print_message("%.3f refreshes, %.3f%% missed; the baseline has %.3f\n", outcome.refreshes,
	              100 * outcome.missed, simulate(world, NULL).refreshes);
	return outcome;
}

static const struct world light = {.cpu_ms = 0.5, .gpu_ms = 1, .commit_ms = 0.8, .pose_gap_ms = 2};

static void a_light_scene_has_half_the_latency_of_the_baseline(void **state)
{
	const struct outcome baseline = simulate(light, NULL), outcome = paced(light);
	assert_near(baseline.refreshes, 1.5, 0.02);
	assert_true(outcome.refreshes <= baseline.refreshes / 2);
	assert_true(outcome.missed < 0.001);
	assert_near(outcome.rate, 1, 0.002);
}

static void so_it_has_with_a_sender_slower_than_the_screen(void **state)
{
	struct world world = light;
	world.pose_gap_ms = 33;

	const struct outcome outcome = paced(world);
	assert_true(outcome.refreshes <= simulate(world, NULL).refreshes / 2);
	assert_true(outcome.missed < 0.001);
}

static void the_gpu_counts_and_no_load_costs_frames(void **state)
{
	for (int gpu_ms = 1; gpu_ms <= 11; gpu_ms += 2) {
		struct world world = light;
		world.gpu_ms = gpu_ms;

		const struct outcome outcome = paced(world);
		assert_true(outcome.missed < 0.001 && outcome.refreshes < 1.51);
		assert_near(outcome.rate, 1, 0.002);
	}
}

static void a_driver_that_needs_longer_is_learnt_from_the_misses(void **state)
{
	struct world world = light;
	world.commit_ms = 4;

	const struct outcome outcome = paced(world);
	assert_true(outcome.missed < 0.001 && outcome.refreshes < 1);
}

static void nonsense_and_rare_stalls_do_no_lasting_harm(void **state)
{
	struct world world = light;
	world.nonsense_every = 50;
	world.stall_every = 2000;

	const struct outcome outcome = paced(world);
	assert_true(outcome.missed < 0.001 && outcome.refreshes < 0.76);
}

static void half_rate_shows_a_frame_at_every_second_vblank(void **state)
{
	for (int gpu_ms = 1; gpu_ms <= 25; gpu_ms += 4) {
		struct world world = light;
		struct pacer pacer = {0};

		world.gpu_ms = gpu_ms;
		world.pose_gap_ms = 1;
		pacer_set(&pacer, 60, true);

		const struct outcome outcome = simulate(world, &pacer);
		assert_true(outcome.missed + outcome.early < 0.01);
		assert_near(outcome.rate, 0.5, 0.003);
	}
}

static void a_display_without_vblanks_is_not_waited_for(void **state)
{
	struct world world = light;
	struct pacer pacer = {0};

	world.no_vblanks = true;
	pacer_set(&pacer, 60, false);
	assert_true(simulate(world, &pacer).refreshes < 0.2);
	assert_false(pacer_has_vblanks(&pacer));
}

static void after_a_long_stillness_a_frame_starts_at_once(void **state)
{
	struct pacer pacer = {0};

	pacer_set(&pacer, 60, false);
	simulate(light, &pacer);
	assert_true(pacer_plan(&pacer, pacer.last.time).start > pacer.last.time + PERIOD / 2);
	assert_int_equal(pacer_plan(&pacer, pacer.last.time + 60 * SECOND).start,
	                 pacer.last.time + 60 * SECOND);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_light_scene_has_half_the_latency_of_the_baseline),
		cmocka_unit_test(so_it_has_with_a_sender_slower_than_the_screen),
		cmocka_unit_test(the_gpu_counts_and_no_load_costs_frames),
		cmocka_unit_test(a_driver_that_needs_longer_is_learnt_from_the_misses),
		cmocka_unit_test(nonsense_and_rare_stalls_do_no_lasting_harm),
		cmocka_unit_test(half_rate_shows_a_frame_at_every_second_vblank),
		cmocka_unit_test(a_display_without_vblanks_is_not_waited_for),
		cmocka_unit_test(after_a_long_stillness_a_frame_starts_at_once),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
