/* Contacts, trails and blur: their history over rebuilds, and the bound on catching up. */
#include "requests.h"

/* A ball on an arm of one metre passes through a pad twice a second. */
static const char *const whirl[] = {"node hub.spin=0 0 720",
                                    "node ball.parent=hub",
                                    "node ball.shape=sphere",
                                    "node ball.size=0.4",
                                    "node ball.position=1 0 0",
                                    "node ball.trail=0.25",
                                    "node pad.shape=box",
                                    "node pad.size=0.4",
                                    "node pad.position=0 1 0",
                                    "contact hit.nodes=ball",
                                    "contact hit.against=pad",
                                    "render.motion_blur=0.1",
                                    NULL};
static const struct source source = {"chain", whirl};

/* The chord of the 24 degrees that it turns in the four ticks over which speed is measured. */
#define BALL_SPEED (2 * sin(G_PI / 15) * 30)

struct hits {
	int count;
	nanoseconds times[64];
	float speeds[64];
};

static void note_hit(const struct scene_event *scene_event, void *data)
{
	struct hits *hits = data;
	if (scene_event->kind != EVENT_CONTACT)
		return;
	assert_in_range(hits->count, 0, COUNT_OF(hits->times) - 1);
	hits->times[hits->count] = scene_event->time;
	hits->speeds[hits->count++] = scene_event->speed;
}

static struct engine *create_engine(struct hits *hits)
{
	struct engine *engine = engine_from(&source);
	engine->listener = note_hit;
	engine->listener_data = hits;
	return engine;
}

static const struct trail *ball_trail(const struct engine *engine)
{
	const struct scene *scene = &engine->world->scene;
	return &engine->world->motion.trails
	            .items[scene->nodes.items[scene_find_node(scene, "ball")].trail];
}

/* Sends the two requests 31 times a second for 10 s. */
static void assert_undisturbed_by(const char *first, const char *second)
{
	struct hits calm = {0}, busy = {0};
	struct engine *calm_engine = create_engine(&calm), *engine = create_engine(&busy);

	for (int i = 1; i <= 310; i++) {
		engine_set_time(calm_engine, i * SECOND / 31);
		engine_set_time(engine, i * SECOND / 31);
		send(engine, first);
		send(engine, second);
	}
	assert_int_equal(busy.count, 20);
	for (int i = 0; i < busy.count; i++) {
		assert_int_equal(busy.times[i], calm.times[i]);
		assert_near(busy.speeds[i], BALL_SPEED, 0.01);
	}

	const struct points *trail = &ball_trail(engine)->points;
	assert_int_equal(trail->count, 30);
	for (int i = 0; i < trail->count; i++)
		assert_near(glms_vec3_distance(trail->items[i], ball_trail(calm_engine)->points.items[i]),
		            0, 1e-4);
	engine_destroy(calm_engine);
	engine_destroy(engine);
}

static void contacts_and_trails_keep_their_history_through_changes(void **state)
{
	assert_undisturbed_by("{'cmd':'set','section':'overlay flash'}",
	                      "{'cmd':'remove','section':'overlay flash'}");
	assert_undisturbed_by("{'cmd':'set','section':'node spare','values':{'parent':'hub'}}",
	                      "{'cmd':'set','section':'node spare','values':{'parent':'pad'}}");
	assert_undisturbed_by("{'cmd':'set','section':'contact hit','values':{'against':'hub pad'}}",
	                      "{'cmd':'set','section':'contact hit','values':{'against':'pad'}}");
}

/* The box starts at `x`, and is put on the boxer's head before the contact's first tick. */
static int hits_of_a_box_from(int x)
{
	struct hits hits = {0};
	struct engine *engine = create_engine(&hits);

	send(engine, "{'cmd':'set','section':'figure boxer','values':{'position':[9,0,0]}}");
	sendf(engine,
	      "{'cmd':'set','section':'node box','values':{'shape':'box','position':[%d,1.6,0]}}", x);
	send(engine,
	     "{'cmd':'set','section':'contact hit','values':{'nodes':'boxer/head','against':'box'}}");
	send(engine, "{'cmd':'pose','joints':{'box':{'position':[9,1.6,0]}}}");
	engine_set_time(engine, SECOND / 10);
	engine_destroy(engine);
	return hits.count;
}

static void a_new_contact_starts_from_where_its_nodes_are_now(void **state)
{
	assert_int_equal(hits_of_a_box_from(5), 1);
	assert_int_equal(hits_of_a_box_from(9), 0);
}

/* A host on which each tick takes a set time, and nothing else takes any. */
static struct host {
	const struct engine *engine;
	struct host_clocks clocks;
	nanoseconds tick_cpu, tick_descheduled;
	int64_t last_tick;
	int ticks;
} host;

static struct host_clocks read_clocks(void)
{
	if (host.engine->last_tick != host.last_tick) {
		host.last_tick = host.engine->last_tick;
		host.clocks.now += host.tick_cpu + host.tick_descheduled;
		host.clocks.cpu += host.tick_cpu;
		host.ticks++;
	}
	return host.clocks;
}

static struct engine *create_live_engine(struct hits *hits, nanoseconds cpu,
                                         nanoseconds descheduled)
{
	struct engine *engine = create_engine(hits);
	host = (struct host){engine, .tick_cpu = cpu, .tick_descheduled = descheduled};
	engine->tick_budget.read_clocks = read_clocks;
	return engine;
}

static void wait_and_advance(struct engine *engine, nanoseconds wait)
{
	host.clocks.now += wait;
	engine_set_time(engine, host.clocks.now);
}

static void slow_ticks_take_no_more_than_half_of_the_time(void **state)
{
	for (nanoseconds cost = 5 * MILLISECOND; cost < SECOND; cost *= 3) {
		struct hits hits = {0};
		struct engine *engine = create_live_engine(&hits, cost, 0);

		wait_and_advance(engine, 10 * SECOND);
		assert_in_range(host.clocks.cpu, cost, TICK_BUDGET_BURST + cost);
		for (int request = 0; request < 1000; request++)
			wait_and_advance(engine, MILLISECOND);
		assert_in_range(host.clocks.cpu, SECOND / 2, SECOND + TICK_BUDGET_BURST + cost);
		engine_destroy(engine);
	}
}

static void a_host_that_is_only_descheduled_runs_every_tick(void **state)
{
	struct hits hits = {0};
	struct engine *engine = create_live_engine(&hits, MILLISECOND / 10, 6 * MILLISECOND);

	while (host.clocks.now < 5 * SECOND)
		wait_and_advance(engine, 16 * MILLISECOND);
	assert_int_equal(host.ticks, engine->now / TICK);
	engine_destroy(engine);
}

/* A chord across three ticks, or 18 degrees, strays from the circle by 1.2 cm. */
static void skipped_ticks_leave_speeds_trails_and_blur_nearly_right(void **state)
{
	struct hits hits = {0};
	struct engine *engine = create_live_engine(&hits, 8 * MILLISECOND, 0);

	while (host.clocks.now < 5 * SECOND)
		wait_and_advance(engine, 4 * MILLISECOND);
	assert_in_range(host.ticks, 250, 350);
	assert_int_equal(hits.count, 10);
	for (int i = 0; i < hits.count; i++)
		assert_near(hits.speeds[i], BALL_SPEED, 0.3);

	const struct points *trail = &ball_trail(engine)->points;
	for (int age = 0; age < 30; age++) {
		const double angle = 4 * G_PI * to_seconds((engine->last_tick - age) * TICK);
		assert_near(trail->items[29 - age].x, cos(angle), 0.015);
		assert_near(trail->items[29 - age].y, sin(angle), 0.015);
	}

	struct view view = {0};
	engine_build_view(engine, engine->picture, &view);
	const struct scene *scene = view.scene;
	const int oldest = scene->exposures.count - scene->nodes.count + scene_find_node(scene, "ball");
	assert_int_equal(scene->exposures.count, 7 * scene->nodes.count);
	assert_near(scene->exposures.items[oldest].m30, cos(4 * G_PI * (to_seconds(engine->now) - 0.1)),
	            0.015);
	view_finish(&view);
	engine_destroy(engine);
}

static void a_pose_makes_contact_even_if_its_tick_comes_late(void **state)
{
	struct hits hits = {0};
	struct engine *engine = create_live_engine(&hits, 200 * MILLISECOND, 0);

	send(engine, "{'cmd':'set','section':'node hub','values':{'spin':[0,0,0]}}");
	send(engine, "{'cmd':'set','section':'node ball','values':{'trail':0}}");
	send(engine, "{'cmd':'remove','section':'render'}");
	wait_and_advance(engine, 10 * MILLISECOND);
	wait_and_advance(engine, MILLISECOND);
	send(engine, "{'cmd':'pose','joints':{'pad':{'position':[1,0,0]}}}");
	while (engine_is_live(engine)) {
		wait_and_advance(engine, 16 * MILLISECOND);
		engine_posed(engine);
	}
	assert_int_equal(hits.count, 1);
	engine_destroy(engine);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(contacts_and_trails_keep_their_history_through_changes),
		cmocka_unit_test(a_new_contact_starts_from_where_its_nodes_are_now),
		cmocka_unit_test(slow_ticks_take_no_more_than_half_of_the_time),
		cmocka_unit_test(a_host_that_is_only_descheduled_runs_every_tick),
		cmocka_unit_test(skipped_ticks_leave_speeds_trails_and_blur_nearly_right),
		cmocka_unit_test(a_pose_makes_contact_even_if_its_tick_comes_late),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
