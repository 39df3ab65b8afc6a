/* Contacts between ticks: travel is swept, and jumps are not. */
#include "requests.h"

/* A ball of 4 cm, and a pad 1 cm thick across the X axis. */
static const char *const range[] = {"node ball.shape=sphere",     "node ball.size=0.04",
                                    "node ball.position=-1 0 0",  "node pad.shape=box",
                                    "node pad.size=0.01 0.5 0.5", "contact hit.nodes=ball",
                                    "contact hit.against=pad",    NULL};
static const struct source source = {"chain", range};

static struct {
	int count;
	struct scene_event last;
} hits;

static void note_hit(const struct scene_event *scene_event, void *data)
{
	if (scene_event->kind != EVENT_CONTACT)
		return;
	hits.count++;
	hits.last = *scene_event;
}

static int create_engine(void **state)
{
	struct engine *engine = *state = engine_from(&source);
	engine->listener = note_hit;
	hits.count = 0;
	return 0;
}

static int destroy_engine(void **state)
{
	engine_destroy(*state);
	return 0;
}

static void set(struct engine *engine, const char *section, const char *values)
{
	sendf(engine, "{'cmd':'set','section':'%s','values':{%s}}", section, values);
}

static void move_ball(struct engine *engine, double x, double over)
{
	sendf(engine, "{'cmd':'pose','joints':{'ball':{'position':[%f,0,0]}},'over':%f}", x, over);
}

/* Returns the number of contacts that begin in that time. */
static int run_for(struct engine *engine, nanoseconds time)
{
	const int before = hits.count;
	for (const nanoseconds end = engine->now + time; engine->now < end;)
		engine_set_time(engine, MIN(engine->now + SECOND / 60, end));
	return hits.count - before;
}

/* The ball passes the pad at 12 m/s, a little later in its tick on each round. */
static void whirl(struct engine *engine)
{
	set(engine, "node arm", "'position':[0,1,0],'spin':[0,0,700]");
	set(engine, "node ball", "'parent':'arm','position':[0,1,0]");
}

static void a_fast_ball_hits_a_thin_pad_each_time_and_at_its_face(void **state)
{
	whirl(*state);
	for (int round = 0; round < 20; round++) {
		assert_int_equal(run_for(*state, SECOND * 360 / 700), 1);
		assert_near(hits.last.speed, 12.2, 0.2);
		assert_near(glms_vec3_norm(hits.last.position), 0, 0.025);
	}
}

static void the_fast_one_may_be_on_either_side_and_outlast_rebuilds(void **state)
{
	whirl(*state);
	set(*state, "contact hit", "'nodes':'pad','against':'ball'");
	for (int i = 0; i < 240; i++) {
		set(*state, "node spare", i % 2 ? "'parent':'pad'" : "'parent':'arm'");
		run_for(*state, SECOND / 60);
	}
	assert_int_equal(hits.count, 8);
}

static void a_near_miss_is_no_contact(void **state)
{
	whirl(*state);
	set(*state, "node pad", "'position':[0,-0.275,0]");
	assert_int_equal(run_for(*state, 10 * SECOND), 0);
}

/* The pad is turned, so that its box does not rule the ball out. */
static void a_ball_at_rest_3_mm_from_the_pad_does_not_touch_it(void **state)
{
	set(*state, "node arm", "'deg':[20,30,40]");
	set(*state, "node pad", "'parent':'arm'");
	set(*state, "node ball", "'parent':'arm'");
	move_ball(*state, 0.028, 0);
	assert_int_equal(run_for(*state, SECOND / 10), 0);
	move_ball(*state, 0.025, 0);
	assert_int_equal(run_for(*state, SECOND / 10), 1);
}

/* The blade's middle stays where it is, so only its turn can be swept. */
static void a_spinning_blade_hits_what_it_passes_and_nothing_beyond_its_tips(void **state)
{
	set(*state, "node ball", "'position':[0.9,0,0]");
	set(*state, "node pad", "'size':[0.01,2,0.1],'spin':[0,0,1750]");
	assert_int_equal(run_for(*state, SECOND * 3600 / 1750), 20);
	set(*state, "node ball", "'position':[1.025,0,0]");
	assert_int_equal(run_for(*state, SECOND), 0);
}

static void two_that_travel_together_do_not_meet(void **state)
{
	whirl(*state);
	set(*state, "node pad", "'parent':'arm','position':[0.04,1,0]");
	assert_int_equal(run_for(*state, SECOND), 0);
}

static void an_ease_hits_once_wherever_the_pad_is_on_its_way(void **state)
{
	for (int centimetres = 4; centimetres < 300; centimetres += 4) {
		move_ball(*state, -centimetres / 100.0, 0);
		assert_int_equal(run_for(*state, SECOND / 10), 0);
		move_ball(*state, 3.04 - centimetres / 100.0, 0.05);
		assert_int_equal(run_for(*state, SECOND / 10), 1);
	}
}

static void a_ball_that_leaves_the_pad_fast_does_not_hit_it_again(void **state)
{
	move_ball(*state, 0.02, 0);
	assert_int_equal(run_for(*state, SECOND / 10), 1);
	move_ball(*state, 3, 0.05);
	assert_int_equal(run_for(*state, SECOND / 10), 0);
}

static void a_stream_of_poses_is_travel(void **state)
{
	for (int rate = 30; rate <= 120; rate *= 2) {
		hits.count = 0;
		for (int i = 0; i < 8; i++) {
			move_ball(*state, -1 + 0.3 * i, 0);
			run_for(*state, SECOND / rate);
		}
		assert_int_equal(hits.count, 1);
	}
}

static void a_teleport_hits_nothing_on_the_way(void **state)
{
	for (int i = 0; i < 10; i++) {
		move_ball(*state, i % 2 ? -1 : 1, 0);
		assert_int_equal(run_for(*state, TICK), 0);
	}
	for (int x = -5; x <= 5; x += 2) {
		run_for(*state, SECOND / 10);
		move_ball(*state, x, 0);
	}
	run_for(*state, SECOND / 10);
	move_ball(*state, -2, 0);
	move_ball(*state, -1, 1);
	run_for(*state, SECOND / 2);
	move_ball(*state, 1, 0);
	run_for(*state, SECOND / 10);
	assert_int_equal(hits.count, 0);
}

static void a_looping_clip_hits_on_its_way_out_but_not_at_its_seam(void **state)
{
	upload(*state, "{'cmd':'set','section':'figure f','values':{'model':'slide','scale':1}}",
	       slide);
	set(*state, "node pad", "'position':[1,0,0]");
	set(*state, "node ball", "'parent':'f/tip','position':[0,0,0]");
	send(*state, "{'cmd':'play','figure':'f','clip':0,'loop':true,'speed':13,'fade':0}");
	assert_int_equal(run_for(*state, 10 * SECOND * 2 / 13), 10);
}

#define STAGED(test) cmocka_unit_test_setup_teardown(test, create_engine, destroy_engine)

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(a_fast_ball_hits_a_thin_pad_each_time_and_at_its_face),
		STAGED(the_fast_one_may_be_on_either_side_and_outlast_rebuilds),
		STAGED(a_near_miss_is_no_contact),
		STAGED(a_ball_at_rest_3_mm_from_the_pad_does_not_touch_it),
		STAGED(a_spinning_blade_hits_what_it_passes_and_nothing_beyond_its_tips),
		STAGED(two_that_travel_together_do_not_meet),
		STAGED(an_ease_hits_once_wherever_the_pad_is_on_its_way),
		STAGED(a_ball_that_leaves_the_pad_fast_does_not_hit_it_again),
		STAGED(a_stream_of_poses_is_travel),
		STAGED(a_teleport_hits_nothing_on_the_way),
		STAGED(a_looping_clip_hits_on_its_way_out_but_not_at_its_seam),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
