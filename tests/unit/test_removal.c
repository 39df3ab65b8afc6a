/* Adding and removing sections in place, which must give what a rebuild gives, for less. */
#include "engine/change_settings.h"
#include "engine/name_lookup.h"
#include "requests.h"

static const char *const file_settings[] = {"node n0.shape=box",          "node n1.parent=n0",
                                            "figure f0.idle=jab",         "contact c0.nodes=n1",
                                            "contact c0.against=f0/head", NULL};
static const struct source source = {"chain", file_settings};

static const char *name_of(const struct scene *scene, int node)
{
	return node == NO_NODE ? "-" : scene->nodes.items[node].name;
}

static void describe_figure(GString *text, const struct figure *figure)
{
	const struct player *player = &figure->player;

	g_string_append_printf(text, " driver %u %p", player->driver,
	                       player->driver == DRIVER_CLIP ? (void *)player->playback.binding.clip
	                                                     : NULL);
	array_for_each(binding, &player->idle)
		g_string_append_printf(text, " idle %p", (const void *)binding->clip);
}

static void describe_node(GString *text, const struct world *world, const char *name)
{
	const struct scene *scene = &world->scene;
	const int node = scene_find_node(scene, name);
	const struct figure *figure = motion_figure_of(&world->motion, scene, node);
	const int light = scene->nodes.items[node].light;

	g_string_append_printf(text, " under %s, visible %d, light %d",
	                       name_of(scene, scene->parents.items[node]),
	                       scene_node_visible(scene, node), light);
	if (figure) {
		assert_int_equal(figure->node, node);
		describe_figure(text, figure);
	}
}

static void describe_side(GString *text, const struct scene *scene, const struct contact_side *side)
{
	g_string_append(text, " |");
	array_for_each(node, &side->all)
		g_string_append_printf(text, " %s", name_of(scene, node->hull.node));
}

/* The text has no index in it, since vacant places shift them. */
static char *describe(const struct world *world)
{
	const struct scene *scene = &world->scene;
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%d nodes, %d figures, fog %u, following %s",
	                scene->nodes.count - scene->vacancies, world->motion.figures.count,
	                scene->fog.mode, name_of(scene, scene->rig.followed));
	array_for_each(section, &world->settings->sections) {
		g_string_append_printf(text, "\n[%s] orphan %d", (*section)->title,
		                       g_hash_table_contains(world->orphans, (*section)->title));
		if (section_kind_is_node((*section)->kind))
			describe_node(text, world, (*section)->name);
	}
	array_for_each(drawable, &scene->drawables)
		if (drawable->mesh)
			g_string_append_printf(text, "\ndraws %s", name_of(scene, drawable->node));
	array_for_each(light, &scene->lights)
		g_string_append_printf(text, "\nlight %s", name_of(scene, light->node));
	array_for_each(overlay, &world->overlays)
		if (!overlay->hidden && !overlay->orphaned)
			g_string_append_printf(text, "\noverlay %g at %s", overlay->overlay.degrees,
			                       name_of(scene, overlay->node));
	array_for_each(contact, &world->contacts) {
		if (!contact->name)
			continue;
		g_string_append_printf(text, "\ncontact %s %g", contact->name, contact->margin);
		describe_side(text, scene, &contact->nodes);
		describe_side(text, scene, &contact->against);
	}
	return g_string_free(text, false);
}

static void assert_same_exhibits(const struct world *in_place, const struct world *rebuilt)
{
	g_autofree char *got = describe(in_place), *wanted = describe(rebuilt);
	assert_string_equal(got, wanted);

	for (int node = 0; node < rebuilt->scene.nodes.count; node++) {
		const int twin = scene_find_node(&in_place->scene, name_of(&rebuilt->scene, node));
		const mat4s *a = &in_place->scene.worlds.items[twin],
					*b = &rebuilt->scene.worlds.items[node];
		for (int i = 0; node != rebuilt->scene.camera && i < 16; i++)
			assert_near(a->raw[i / 4][i % 4], b->raw[i / 4][i % 4], 1e-4);
	}
}

/* Builds a scene afresh from the settings, which it takes, and gives it the motion of `memory`. */
static struct world *build_afresh(struct engine *engine, struct settings *settings,
                                  struct saved_motion *memory)
{
	struct error error;
	struct world *world = engine_prepare(engine, settings, NULL, &error);
	if (!world)
		return NULL;

	array_for_each(figure, &memory->figures)
		lookup_saved_clip(world, figure);
	motion_restore(&world->motion, &world->scene, memory, engine->now);
	motion_advance(&world->motion, &world->scene, engine->now);
	scene_resolve(&world->scene, to_seconds(engine->now));
	return world;
}

/* This goes by the tree, and not by the references that the stage goes by. */
static struct settings *settings_after_removing(const struct world *world, const char *title)
{
	const struct section *removed = settings_find(world->settings, title);
	const int root = removed && section_kind_is_node(removed->kind)
	                     ? scene_find_node(&world->scene, removed->name)
	                     : NO_NODE;
	g_autoptr(GHashTable) gone = g_hash_table_new(g_str_hash, g_str_equal);

	array_for_each(other, &world->settings->sections) {
		const char *name =
			section_kind_is_node((*other)->kind) ? (*other)->name : (*other)->values.parent;
		if (*other == removed ||
		    (root != NO_NODE && name &&
		     chain_descends(world->scene.parents.items, lookup_node(world, name, NULL), root)))
			g_hash_table_add(gone, (*other)->title);
	}
	return settings_without(world->settings, gone);
}

#define PICK(rand, choices) (choices)[g_rand_int_range(rand, 0, COUNT_OF(choices))]

/* Each # becomes a digit, each @ a node and each $ a clip. */
static char *fill_in(GRand *rand, const char *pattern)
{
	static const char *const nodes[] = {"n0",     "n1", "n2",     "f0/head",
	                                    "f1/tip", "f1", "f2/tip", "l0"};
	static const char *const clips[] = {"jab", "m0", "m1", "m2"};
	GString *text = g_string_new(NULL);

	for (; *pattern; pattern++) {
		if (*pattern == '#')
			g_string_append_printf(text, "%d", g_rand_int_range(rand, 0, 3));
		else if (*pattern == '@' || *pattern == '$')
			g_string_append(text, *pattern == '@' ? PICK(rand, nodes) : PICK(rand, clips));
		else
			g_string_append_c(text, *pattern);
	}
	return g_string_free(text, false);
}

#define SET(title, values) "{'cmd':'set','section':'" title "','values':{" values "}}"

static void change_at_random(struct engine *engine, GRand *rand, struct saved_motion *memory)
{
	static const char *const patterns[] = {
		SET("node n#", "'shape':'box','trail':0.1"),
		SET("node n#", "'parent':'@','shape':'disc'"),
		SET("node n#", "'model':'m#'"),
		SET("light l#", "'parent':'@'"),
		SET("light l#", ""),
		SET("figure f#", ""),
		SET("figure f#", "'model':'m#','scale':1"),
		SET("figure f#", "'model':'m#','scale':1,'parent':'@'"),
		SET("figure f#", "'idle':'$'"),
		SET("figure f#", "'idle':'$'"),
		SET("clip $", "'file':'m#'"),
		SET("overlay o#", "'deg':#"),
		SET("overlay o#", "'deg':1#,'parent':'@'"),
		SET("contact c#", "'nodes':'@','against':'@ @','margin':#"),
		SET("camera", "'follow':'@'"),
		SET("fog", "'mode':'linear'"),
	};
	g_autofree char *request = fill_in(rand, PICK(rand, patterns));
	const bool has_file = strstr(request, "'model'") || strstr(request, "'file'");

	attempt(engine, request, !has_file ? NULL : g_rand_boolean(rand) ? slide : wait_at_10);
	struct world *rebuilt = build_afresh(engine, settings_copy(engine->world->settings), memory);
	engine_posed(engine);
	assert_same_exhibits(engine->world, rebuilt);
	world_destroy(rebuilt);
}

static void remove_at_random(struct engine *engine, GRand *rand, struct saved_motion *memory)
{
	static const char *const titles[] = {"node n#",    "figure f#",  "light l#", "clip $",
	                                     "overlay o#", "contact c#", "camera",   "fog"};
	g_autofree char *title = fill_in(rand, PICK(rand, titles));
	g_autofree char *request = g_strdup_printf("{'cmd':'remove','section':'%s'}", title);
	const bool exists = settings_find(engine->world->settings, title);
	struct world *rebuilt =
		build_afresh(engine, settings_after_removing(engine->world, title), memory);

	assert_int_equal(attempt(engine, request, NULL).code == ERROR_NONE, exists && rebuilt);
	engine_posed(engine);
	if (rebuilt)
		assert_same_exhibits(engine->world, rebuilt);
	world_destroy(rebuilt);
}

static void move_at_random(struct engine *engine, GRand *rand)
{
	static const char *const patterns[] = {
		"{'cmd':'play','figure':'f#','clip':'$'}",
		"{'cmd':'play','figure':'f#','clip':'$','loop':true}",
		"{'cmd':'stop','figure':'f#'}",
		"{'cmd':'pose','joints':{'@':{'deg':[#0,0,9]}},'over':0.#}",
	};
	g_autofree char *request = fill_in(rand, PICK(rand, patterns));

	attempt(engine, request, NULL);
	engine_set_time(engine, engine->host_now + g_rand_int_range(rand, 0, 60) * MILLISECOND);
}

static void changes_in_place_give_the_scene_that_a_rebuild_gives(void **state)
{
	for (guint32 seed = 0; seed < 12; seed++) {
		g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
		struct engine *engine = engine_from(&source);

		for (int step = 0; step < 250; step++) {
			move_at_random(engine, rand);
			const struct scene *scene = engine_posed(engine);
			struct saved_motion memory = motion_save(&engine->world->motion, scene, engine->now);
			if (g_rand_int_range(rand, 0, 3) == 0)
				remove_at_random(engine, rand, &memory);
			else
				change_at_random(engine, rand, &memory);
			saved_motion_finish(&memory);
		}
		engine_destroy(engine);
	}
}

/* Sends the pattern for each number below `count`, with the number in place of each #. Returns the
 * sum of the sizes of the scenes that were rebuilt or posed meanwhile. */
static int work_of_each(struct engine *engine, int count, const char *pattern)
{
	int work = 0;

	for (int i = 0; i < count; i++) {
		const struct world *before = engine->world;
		g_autoptr(GString) request = g_string_new(pattern);
		g_autofree char *number = g_strdup_printf("%d", i);

		g_string_replace(request, "#", number, 0);
		upload(engine, request->str,
		       strstr(pattern, "'model'") || strstr(pattern, "'file'") ? slide : NULL);
		if (engine->world != before || engine->posed)
			work += engine->world->scene.nodes.count + engine->world->settings->sections.count;
	}
	return work;
}

#define REMOVE(title) "{'cmd':'remove','section':'" title "'}"

static void no_kind_of_section_costs_a_rebuild_each(void **state)
{
	enum { COUNT = 200 };
	static const char *const patterns[] = {
		SET("figure boxer#", ""),
		SET("figure slider#", "'model':'slide#'"),
		SET("clip own#", "'file':'slide'"),
		SET("figure slider#", "'idle':'own#'"),
		"{'cmd':'play','figure':'slider#','clip':'own#'}",
		SET("node prop#", "'model':'slide','parent':'boxer#/head','trail':1"),
		SET("overlay label#", "'parent':'prop#'"),
		SET("overlay banner#", ""),
		SET("overlay banner#", "'parent':'n0'"),
		SET("contact hit#", "'nodes':'prop#','against':'slider#'"),
		SET("contact hit#", "'margin':1"),
		REMOVE("fog"),
		REMOVE("clip own#"),
		REMOVE("figure boxer#"),
		SET("node prop#", ""),
		REMOVE("figure slider#"),
		REMOVE("contact hit#"),
		REMOVE("overlay banner#"),
		REMOVE("node prop#"),
	};
	struct engine *engine = engine_from(&source);

	/* One rebuild for each request would come to at least COUNT * COUNT / 2. */
	for (int i = 0; i < COUNT_OF(patterns); i++)
		assert_in_range(work_of_each(engine, COUNT, patterns[i]), 0, COUNT * COUNT / 4);
	assert_in_range(engine->world->scene.nodes.count, 0, 400);
	engine_destroy(engine);
}

static void a_removed_section_lets_go_of_its_model_at_once(void **state)
{
	struct engine *engine = engine_from(&source);

	upload(engine, SET("figure lender", "'model':'slide'"), slide);
	upload(engine, SET("figure borrower", "'model':'wait','idle':'slide'"), wait_at_10);
	send(engine, SET("node tube", "'shape':'capsule','size':[1,3,1],'parent':'lender'"));
	send(engine, SET("light lamp", "'parent':'tube'"));
	send(engine, SET("contact c", "'nodes':'lender tube','against':'borrower'"));

	const struct world *world = engine->world;
	const struct node *tube = &world->scene.nodes.items[lookup_node(world, "tube", NULL)];
	void *const held[] = {resource_ref(lookup_figure(world, "lender", NULL)->body.model),
	                      resource_ref(world->scene.drawables.items[tube->drawable].mesh)};

	send(engine, REMOVE("figure lender"));
	assert_ptr_equal(engine->world, world);
	for (int i = 0; i < COUNT_OF(held); i++) {
		assert_false(resource_is_shared(held[i]));
		resource_unref(held[i]);
	}
	engine_destroy(engine);
}

/* They are found by the model's address, which another model may be given next. */
static void rest_turns_go_with_the_last_figure_that_uses_them(void **state)
{
	struct engine *engine = engine_from(&source);

	work_of_each(engine, 2, SET("figure boxer#", ""));
	work_of_each(engine, 2,
	             "{'cmd':'pose','space':'rest','joints':{'boxer#/head':{'deg':[9,0,0]}}}");
	for (int left = 1; left >= 0; left--) {
		sendf(engine, REMOVE("figure boxer%d"), left);
		assert_int_equal(g_hash_table_size(engine->world->motion.rest_rotations), left);
	}
	engine_destroy(engine);
}

static void a_child_that_is_made_again_inherits_no_ease(void **state)
{
	struct engine *engine = engine_from(&source);

	send(engine, SET("node holder", ""));
	send(engine, SET("overlay o", "'parent':'holder'"));
	send(engine, "{'cmd':'set','section':'overlay o','values':{'deg':90},'over':9}");
	send(engine, REMOVE("node holder"));
	send(engine, SET("overlay o", "'deg':30"));
	engine_posed(engine);
	assert_near(engine->world->overlays.items[1].overlay.degrees, 30, 0);
	engine_destroy(engine);
}

/* The boxer cannot play the slider's clip, which takes over the name. */
static void a_clip_that_plays_by_name_follows_the_name(void **state)
{
	struct engine *engine = engine_from(&source);

	send(engine, SET("figure boxer", ""));
	send(engine, "{'cmd':'play','figure':'boxer','clip':'hook','loop':true}");
	upload(engine, SET("clip hook", "'file':'slide'"), slide);
	assert_int_equal(lookup_figure(engine->world, "boxer", NULL)->player.driver, DRIVER_IDLE);
	engine_destroy(engine);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(changes_in_place_give_the_scene_that_a_rebuild_gives),
		cmocka_unit_test(no_kind_of_section_costs_a_rebuild_each),
		cmocka_unit_test(rest_turns_go_with_the_last_figure_that_uses_them),
		cmocka_unit_test(a_child_that_is_made_again_inherits_no_ease),
		cmocka_unit_test(a_clip_that_plays_by_name_follows_the_name),
		cmocka_unit_test(a_removed_section_lets_go_of_its_model_at_once),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
