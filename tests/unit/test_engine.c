/* The core on a virtual clock. */
#include "requests.h"

static struct engine *create_engine(void)
{
	static const char *const sections[] = {"node dot.position=0 0 0", "figure red.anchor=left_heel",
	                                       NULL};
	static const struct source source = {"chain", sections};
	struct error error;
	struct engine *engine = engine_create(&source, &error);

	assert_non_null(engine);
	upload(engine, "{'cmd':'set','section':'figure it','values':{'model':'slide','scale':1}}",
	       slide);
	upload(engine, "{'cmd':'set','section':'clip wait','values':{'file':'wait'}}", wait_at_10);
	return engine;
}

static int set_up(void **state)
{
	*state = create_engine();
	return 0;
}

static int tear_down(void **state)
{
	engine_destroy(*state);
	return 0;
}

static mat4s world_at(struct engine *engine, double seconds, const char *name)
{
	engine_set_time(engine, from_seconds(seconds));
	const struct scene *scene = engine_posed(engine);
	return scene->worlds.items[scene_find_node(scene, name)];
}

static void assert_same_matrix(mat4s a, mat4s b, double tolerance)
{
	for (int i = 0; i < 16; i++)
		assert_near(a.raw[i / 4][i % 4], b.raw[i / 4][i % 4], tolerance);
}

#define assert_x(engine, seconds, name, x) assert_near(world_at(engine, seconds, name).m30, x, 1e-5)

static void an_ease_is_half_way_at_half_time_and_then_ends(void **state)
{
	assert_x(*state, 1, "dot", 0);
	send(*state, "{'cmd':'pose','joints':{'dot':{'position':[4,0,0]}},'over':2}");
	assert_x(*state, 1, "dot", 0);
	assert_x(*state, 2, "dot", 2);
	assert_x(*state, 3, "dot", 4);
	engine_begin_frame(*state);
	assert_false(engine_wants_frame(*state));
}

static void a_new_ease_starts_where_the_old_one_had_got_to(void **state)
{
	send(*state, "{'cmd':'pose','joints':{'dot':{'position':[4,0,0]}},'over':2}");
	engine_set_time(*state, SECOND);
	send(*state, "{'cmd':'pose','joints':{'dot':{'position':[-6,0,0]}},'over':2}");
	assert_x(*state, 1, "dot", 2);
	assert_x(*state, 2, "dot", -2);
	assert_x(*state, 3, "dot", -6);
}

static void smoothing_eases_poses_only_when_it_is_on(void **state)
{
	send(*state, "{'cmd':'pose','joints':{'it/tip':{'position':[4,0,0]}}}");
	assert_x(*state, 0, "it/tip", 4);
	send(*state, "{'cmd':'set','section':'figure it','values':{'smoothing':'on'}}");
	send(*state, "{'cmd':'pose','joints':{'it/tip':{'position':[0,0,0]}}}");
	assert_x(*state, 0.05, "it/tip", 2);
	assert_x(*state, 0.1, "it/tip", 0);
}

static void the_clock_pauses_and_scales_the_whole_scene(void **state)
{
	send(*state, "{'cmd':'play','figure':'it','clip':0,'fade':0}");
	assert_x(*state, 0.5, "it/tip", 0.5);
	send(*state, "{'cmd':'clock','speed':0}");
	assert_x(*state, 100, "it/tip", 0.5);
	send(*state, "{'cmd':'clock','speed':2}");
	assert_x(*state, 100.5, "it/tip", 1.5);
}

static void a_clip_fades_in_from_the_pose_before(void **state)
{
	send(*state, "{'cmd':'pose','joints':{'it/tip':{'position':[8,0,0]}}}");
	send(*state, "{'cmd':'play','figure':'it','clip':0,'fade':1}");
	assert_x(*state, 0, "it/tip", 8);
	assert_x(*state, 0.5, "it/tip", (8 + 0.5) / 2);
	assert_x(*state, 1, "it/tip", 1);
}

static void a_clip_runs_at_its_speed_from_its_time_and_holds_its_end(void **state)
{
	send(*state, "{'cmd':'play','figure':'it','clip':0,'time':1,'speed':0.5,'fade':0}");
	assert_x(*state, 1, "it/tip", 1.5);
	assert_x(*state, 60, "it/tip", 2);
	engine_begin_frame(*state);
	assert_false(engine_wants_frame(*state));

	send(*state, "{'cmd':'play','figure':'it','clip':0,'speed':-1,'fade':0}");
	assert_x(*state, 60.5, "it/tip", 1.5);
	assert_x(*state, 99, "it/tip", 0);
}

static void a_loop_is_in_step_after_a_year(void **state)
{
	send(*state, "{'cmd':'play','figure':'it','clip':0,'loop':true}");
	assert_x(*state, 2.5, "it/tip", 0.5);
	assert_x(*state, 365 * 86400 + 1.25, "it/tip", 1.25);
}

static void the_end_of_a_clip_fades_to_idle(void **state)
{
	send(*state, "{'cmd':'set','section':'figure it','values':{'idle':'wait'}}");
	send(*state, "{'cmd':'play','figure':'it','clip':0,'fade':0}");
	assert_x(*state, 2 + to_seconds(DEFAULT_FADE) / 2, "it/tip", (2 + 10) / 2.0);
	assert_x(*state, 3, "it/tip", 10);
}

static void a_pose_holds_until_stop_fades_to_idle(void **state)
{
	send(*state, "{'cmd':'set','section':'figure it','values':{'idle':'wait'}}");
	send(*state, "{'cmd':'pose','joints':{'it/tip':{'position':[4,0,0]}}}");
	assert_x(*state, 1000, "it/tip", 4);
	send(*state, "{'cmd':'stop','figure':'it','fade':2}");
	assert_x(*state, 1001, "it/tip", 7);
	assert_x(*state, 1002, "it/tip", 10);
}

static void stop_holds_the_figure_if_it_has_no_idle(void **state)
{
	send(*state, "{'cmd':'play','figure':'it','clip':0,'fade':0}");
	engine_set_time(*state, SECOND);
	send(*state, "{'cmd':'stop','figure':'it'}");
	send(*state, "{'cmd':'reload'}");
	assert_x(*state, 5, "it/tip", 1);
}

static void idle_clips_play_in_turn(void **state)
{
	send(*state, "{'cmd':'set','section':'figure it','values':{'idle':'slide wait'}}");
	assert_x(*state, 1.5, "it/tip", 1.5);
	assert_x(*state, 2.5, "it/tip", 10);
	assert_x(*state, 3.5, "it/tip", 0.5);
}

static void a_reload_does_not_disturb_what_is_under_way(void **state)
{
	send(*state, "{'cmd':'pose','joints':{'dot':{'position':[4,0,0]}},'over':2}");
	send(*state, "{'cmd':'play','figure':'it','clip':0,'fade':2}");
	engine_set_time(*state, SECOND / 2);
	send(*state, "{'cmd':'reload'}");
	assert_x(*state, 1, "dot", 2);
	assert_x(*state, 1, "it/tip", 0.5);
}

static void a_spin_does_not_drift(void **state)
{
	send(*state, "{'cmd':'set','section':'node dot','values':{'spin':[30,0,0]}}");
	for (int frame = 1; frame <= 1200; frame++) {
		const mat4s world = world_at(*state, frame / 60.0, "dot");
		assert_near(world.m11, cos(frame * 0.5 * G_PI / 180), 1e-6);
		assert_near(world.m12, sin(frame * 0.5 * G_PI / 180), 1e-6);
	}
	assert_near(world_at(*state, 3650 * 86400 + 1, "dot").m12, 0.5, 1e-6);
}

static void a_change_of_spin_carries_on_from_the_angle_reached(void **state)
{
	send(*state, "{'cmd':'set','section':'node dot','values':{'spin':[20,0,0]}}");
	engine_set_time(*state, SECOND);
	send(*state, "{'cmd':'set','section':'node dot','values':{'spin':[5,0,0]}}");
	engine_set_time(*state, 3 * SECOND);
	send(*state, "{'cmd':'set','section':'node dot','values':{'spin':[0,0,0]}}");
	assert_near(world_at(*state, 9, "dot").m12, 0.5, 1e-6);
}

static void a_pose_just_after_a_spin_stops_is_exact(void **state)
{
	send(*state, "{'cmd':'set','section':'node dot','values':{'spin':[20,0,0]}}");
	engine_set_time(*state, SECOND);
	send(*state, "{'cmd':'set','section':'node dot','values':{'spin':[0,0,0]}}");
	send(*state, "{'cmd':'pose','joints':{'dot':{'deg':[30,0,0]}}}");
	assert_near(world_at(*state, 1, "dot").m12, 0.5, 1e-6);
}

static void send_random_pose(struct engine *engine, GRand *rand, double over)
{
	static const char *const joints[] = {"left_heel", "left_knee", "left_hip", "right_knee",
	                                     "spine"};
	const char *joint = joints[g_rand_int_range(rand, 0, COUNT_OF(joints))];
	const int bend = g_rand_int_range(rand, -80, 80), twist = g_rand_int_range(rand, -30, 30);
	g_autofree char *request =
		g_strdup_printf("{'cmd':'pose','figure':'red','joints':{'%s':{'deg':[%d,%d,9]}},'over':%g}",
	                    joint, bend, twist, over);
	send(engine, request);
}

static void an_anchor_does_not_drift_under_poses_and_eases(void **state)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(1);
	const mat4s heel = world_at(*state, 0, "red/left_heel");

	for (int i = 1; i <= 20000; i++) {
		send_random_pose(*state, rand, i % 3 * 0.04);
		assert_same_matrix(world_at(*state, i / 60.0, "red/left_heel"), heel, 1e-5);
	}
}

static void send_random_request(struct engine *engine, GRand *rand)
{
	static const char *const requests[] = {
		"{'cmd':'play','figure':'red','clip':'jab','speed':4}",
		"{'cmd':'play','figure':'red','clip':'hook','loop':true,'fade':1}",
		"{'cmd':'stop','figure':'red'}",
		"{'cmd':'pose','figure':'red','reset':true,'over':0.4}",
		"{'cmd':'pose','joints':{'red/pelvis':{'position':[1,1,0]}},'over':0.7}",
		"{'cmd':'pose','joints':{'red/chest':{'deg':[0,40,0]}},'space':'world','over':0.3}",
		"{'cmd':'pose','joints':{'red':{'deg':[0,40,0]}},'over':0.6}",
		"{'cmd':'set','section':'figure red','values':{'spin':[0,50,0]}}",
		"{'cmd':'set','section':'figure red','values':{'spin':[0,0,0]}}",
		"{'cmd':'set','section':'figure red','values':{'idle':'guard cross'}}",
		"{'cmd':'set','section':'figure red','values':{'anchor':'auto'}}",
		"{'cmd':'reload'}",
	};
	const int choice = g_rand_int_range(rand, 0, COUNT_OF(requests) + 4);
	if (choice < COUNT_OF(requests))
		send(engine, requests[choice]);
	else
		send_random_pose(engine, rand, choice % 2 * 0.5);
}

/* `looks` is how often the scene is drawn between two requests. */
static mat4s glove_after_random_requests(guint32 seed, int looks)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
	struct engine *engine = create_engine();
	double now = 0;

	for (int i = 0; i < 12; i++) {
		send_random_request(engine, rand);
		const double pause = g_rand_double_range(rand, 0, 0.8);
		for (int look = 1; look <= looks; look++)
			world_at(engine, now + pause * look / looks - 1e-6, "red");
		now += pause;
		engine_set_time(engine, from_seconds(now));
	}
	const mat4s glove = world_at(engine, now, "red/right_glove");
	engine_destroy(engine);
	return glove;
}

static void motion_does_not_depend_on_how_often_it_is_drawn(void **state)
{
	for (guint32 seed = 0; seed < 150; seed++)
		assert_same_matrix(glove_after_random_requests(seed, 0),
		                   glove_after_random_requests(seed, 7), 1e-4);
}

static void one_node_is_posed_as_the_whole_scene_would_pose_it(void **state)
{
	struct engine *engine = *state;
	g_autoptr(GRand) rand = g_rand_new_with_seed(2);

	send(engine,
	     "{'cmd':'set','section':'figure rider','values':{'parent':'red/head','idle':'jab'}}");
	for (int i = 1; i <= 200; i++) {
		send_random_request(engine, rand);
		engine_set_time(engine, i * SECOND / 10);

		const int node = scene_find_node(&engine->world->scene, "rider/left_glove");
		const mat4s alone = engine_posed_node(engine, node)->worlds.items[node];
		assert_false(engine->posed);
		assert_same_matrix(alone, engine_posed(engine)->worlds.items[node], 1e-5);
		engine_begin_frame(engine);
	}
}

static void posing_one_node_does_not_hide_its_move_from_the_next_frame(void **state)
{
	struct engine *engine = *state;
	const int dot = scene_find_node(&engine->world->scene, "dot");

	engine_begin_frame(engine);
	for (int repeat = 0; repeat < 2; repeat++) {
		send(engine, "{'cmd':'pose','joints':{'dot':{'position':[4,0,0]}}}");
		assert_near(engine_posed_node(engine, dot)->worlds.items[dot].m30, 4, 0);
		assert_int_equal(engine_begin_frame(engine), repeat == 0);
	}
}

static bool asks_for_a_frame(struct engine *engine, const char *request)
{
	engine_begin_frame(engine);
	attempt(engine, request, NULL);
	return engine_wants_frame(engine);
}

static void only_a_change_asks_for_a_frame(void **state)
{
	assert_false(asks_for_a_frame(*state, "{'cmd':'clock','speed':0}"));
	assert_false(asks_for_a_frame(*state, "{'cmd':'get','node':'dot'}"));
	assert_false(asks_for_a_frame(*state, "{'cmd':'stop','figure':'nobody'}"));
	assert_true(asks_for_a_frame(*state, "{'cmd':'retarget','figure':'red','bones':{'hips':{}}}"));
	assert_true(asks_for_a_frame(*state, "{'cmd':'play','figure':'red','clip':'jab'}"));
	assert_true(asks_for_a_frame(*state, "{'cmd':'set','section':'fog','values':{'mode':'exp'}}"));
}

#define engine_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		engine_test(an_ease_is_half_way_at_half_time_and_then_ends),
		engine_test(a_new_ease_starts_where_the_old_one_had_got_to),
		engine_test(smoothing_eases_poses_only_when_it_is_on),
		engine_test(the_clock_pauses_and_scales_the_whole_scene),
		engine_test(a_clip_fades_in_from_the_pose_before),
		engine_test(a_clip_runs_at_its_speed_from_its_time_and_holds_its_end),
		engine_test(a_loop_is_in_step_after_a_year),
		engine_test(the_end_of_a_clip_fades_to_idle),
		engine_test(a_pose_holds_until_stop_fades_to_idle),
		engine_test(stop_holds_the_figure_if_it_has_no_idle),
		engine_test(idle_clips_play_in_turn),
		engine_test(a_reload_does_not_disturb_what_is_under_way),
		engine_test(a_spin_does_not_drift),
		engine_test(a_change_of_spin_carries_on_from_the_angle_reached),
		engine_test(a_pose_just_after_a_spin_stops_is_exact),
		engine_test(an_anchor_does_not_drift_under_poses_and_eases),
		engine_test(one_node_is_posed_as_the_whole_scene_would_pose_it),
		engine_test(posing_one_node_does_not_hide_its_move_from_the_next_frame),
		engine_test(only_a_change_asks_for_a_frame),
		cmocka_unit_test(motion_does_not_depend_on_how_often_it_is_drawn),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
