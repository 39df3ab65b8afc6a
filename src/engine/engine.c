#include "engine/engine.h"

#include <string.h>

#include "engine/apply_section.h"
#include "engine/load_files.h"
#include "motion/evaluate_ancestors.h"

/* When the clock jumps, contacts are detected only this far back from the new time. */
#define CONTACT_LOOKBACK (500 * MILLISECOND)

/* Updating the held dolly evaluates the whole scene, so it is done at most this often. */
#define FRAMING_HOLD_INTERVAL (50 * MILLISECOND)

void engine_request_frame(struct engine *engine)
{
	engine->posed = engine->still = false;
	engine->last_motion_time = engine->now;
}

static void publish_events(const struct engine *engine)
{
	struct event_queue *events = &engine->world->motion.events;

	for (int i = 0; engine->listener && i < events->all.count; i++)
		engine->listener(&events->all.items[i], engine->listener_data);
	events->all.count = 0;
}

static void pose_side(struct engine *engine, const struct contact_side *side)
{
	array_for_each(node, &side->all)
		engine_posed_node(engine, node->hull.node);
}

/* Contacts are primed at once, so that a pose which comes before the first tick can begin one. */
static void prime_contacts(struct engine *engine)
{
	struct world *world = engine->world;

	array_for_each(index, &world->unprimed_contacts) {
		struct contact *contact = &world->contacts.items[*index];
		pose_side(engine, &contact->nodes);
		pose_side(engine, &contact->against);
		contact_prime(contact, &world->scene);
	}
	world->unprimed_contacts.count = 0;
}

void engine_refresh(struct engine *engine, bool new_appearance)
{
	struct world *world = engine->world;

	orbit_set_rate(&world->scene.rig.orbit, settings_values(world->settings, SECTION_CAMERA)->orbit,
	               to_seconds(engine->now), 0);
	framing_apply(engine, 0, 0);
	if (new_appearance)
		engine->appearance_shown = false;
	engine_request_frame(engine);
	prime_contacts(engine);
}

static void measure_trails(struct engine *engine)
{
	engine->longest_trail = 0;
	array_for_each(trail, &engine->world->motion.trails)
		engine->longest_trail = MAX(engine->longest_trail, trail->length * TICK);
}

void engine_adopt(struct engine *engine, struct world *world)
{
	world_destroy(engine->world);
	engine->world = world;
	engine->last_tick = engine->now / TICK;
	measure_trails(engine);
}

void engine_choose_subject(struct engine *engine)
{
	engine->framing = framing_for(&engine->world->scene);
	engine_refresh(engine, true);
}

struct framing engine_held_framing(struct engine *engine)
{
	if (engine->now < engine->framing.next_hold || !framing_follows_poses(engine->world))
		return engine->framing;
	engine_posed(engine);
	return (struct framing){engine->framing.subject, engine->dolly,
	                        engine->now + FRAMING_HOLD_INTERVAL};
}

/* Rewinds a stopped orbit, so that the camera ends up at exactly the position that was given. */
void engine_place_camera(struct engine *engine, unsigned parts, nanoseconds over)
{
	if (parts & PART_POSITION)
		orbit_rewind(&engine->world->scene.rig.orbit, to_seconds(engine->now), to_seconds(over));
}

struct engine *engine_create(const struct source *source, struct error *error)
{
	struct settings *settings = load_settings(source, NULL, error);
	if (!settings)
		return NULL;

	struct engine *engine = g_new0(struct engine, 1);
	engine->source = source;
	engine->file_settings = settings_copy(settings);
	engine->speed = 1;
	engine->coreset_cache = coreset_cache_create();

	struct world *world =
		world_build(settings, &engine->builtins, engine->coreset_cache, NULL, error);
	if (!world) {
		engine_destroy(engine);
		return NULL;
	}
	engine_adopt(engine, world);
	engine->picture = display_headless_size(engine_display(engine));
	engine_choose_subject(engine);
	return engine;
}

void engine_destroy(struct engine *engine)
{
	if (!engine)
		return;
	world_destroy(engine->world);
	tweens_finish(&engine->tweens);
	settings_destroy(engine->file_settings);
	builtins_finish(&engine->builtins);
	g_hash_table_unref(engine->coreset_cache);
	g_free(engine->framing_scratch.locals.items);
	g_free(engine->framing_scratch.posed_worlds.items);
	g_free(engine->framing_scratch.rest_worlds.items);
	g_free(engine->shown.items);
	g_free(engine->shown_weights.items);
	g_free(engine);
}

/* The world matrices are double-buffered, which saves a copy in every frame. */
static void set_shown_worlds_aside(struct engine *engine, struct scene *scene)
{
	const __typeof__(scene->worlds) spare = engine->shown;

	engine->shown = scene->worlds;
	scene->worlds = spare;
	array_reserve(&scene->worlds, engine->shown.count);
	scene->worlds.count = engine->shown.count;
	engine->pose_shown = false;
}

/* A figure is translucent while its data has stopped arriving. */
static void update_stale_figures(struct engine *engine)
{
	array_for_each(figure, &engine->world->motion.figures) {
		if (figure->drawn_stale == figure->feed.stale)
			continue;
		const struct section *section = settings_find_node(engine->world->settings, figure->name);
		figure->drawn_stale = figure->feed.stale;
		apply_appearance(engine->world, section, &section->values);
		engine->appearance_shown = false;
	}
}

/* This takes time in proportion to the number of figures. */
static bool will_move(const struct engine *engine)
{
	return engine->tweens.all.count ||
	       orbit_is_moving(&engine->world->scene.rig.orbit, to_seconds(engine->now)) ||
	       motion_moving(&engine->world->motion, engine->now);
}

/* All that visits each figure comes before the matrices, which push a crowd out of the cache. */
const struct scene *engine_posed(struct engine *engine)
{
	struct world *world = engine->world;
	if (engine->posed)
		return &world->scene;

	if (engine->tweens.all.count) {
		tweens_apply(&engine->tweens, world, engine->now);
		framing_apply(engine, 0, 0);
		engine->appearance_shown = false;
	}
	motion_advance(&world->motion, &world->scene, engine->now);
	if (framing_follows_poses(world))
		framing_apply_posed(engine);
	world->scene.rig.pivot =
		node_tweens_look_at(&world->motion.tweens, &world->scene, world->scene.camera, engine->now);
	update_stale_figures(engine);
	engine->still = !will_move(engine);

	if (engine->pose_shown)
		set_shown_worlds_aside(engine, &world->scene);
	scene_resolve(&world->scene, to_seconds(engine->now));
	engine->posed = true;
	publish_events(engine);
	return &world->scene;
}

/* Setting tweens and the camera's rig can only be applied to the whole scene. */
const struct scene *engine_posed_node(struct engine *engine, int node)
{
	struct world *world = engine->world;
	struct scene *scene = &world->scene;
	if (engine->posed || engine->tweens.all.count || camera_rig_is_used(&scene->rig))
		return engine_posed(engine);

	if (engine->pose_shown)
		set_shown_worlds_aside(engine, scene);
	ancestors_resolve(&world->motion, scene, scene->camera, engine->now);
	ancestors_resolve(&world->motion, scene, node, engine->now);
	return scene;
}

void engine_build_view(struct engine *engine, struct size size, struct view *view)
{
	struct world *world = engine->world;

	engine_posed(engine);
	world->scene.seconds = to_seconds(engine->now);
	motion_blur_expose(&world->blur, &world->scene, engine->now);
	view_begin(view, &world->scene, size);
	if (!size_equal(size, engine->picture))
		framing_apply_to_view(engine, view);
	transient_draws_build(world, view);
}

static bool is_moving(const struct engine *engine)
{
	return engine->posed ? !engine->still : will_move(engine);
}

/* Returns how long a movement stays visible as a trail or as motion blur. */
static nanoseconds motion_persistence(const struct engine *engine)
{
	const nanoseconds longest =
		MAX(from_seconds(engine->world->scene.render.motion_blur), engine->longest_trail);
	return longest ? longest + 2 * TICK : 0;
}

bool engine_keeps_history(const struct engine *engine)
{
	return motion_persistence(engine) > 0;
}

static bool appearance_animates(const struct engine *engine)
{
	return engine->world->scene.timed_shaders > 0 ||
	       engine->now < engine->last_motion_time + motion_persistence(engine);
}

static bool has_contacts(const struct engine *engine)
{
	return g_hash_table_size(engine->world->contact_by_name) > 0;
}

bool engine_is_live(const struct engine *engine)
{
	const bool awaits_tick =
		has_contacts(engine) && engine->last_tick * TICK <= engine->last_motion_time;
	return engine->speed != 0 && (awaits_tick || appearance_animates(engine) || is_moving(engine));
}

static void move_clock(struct engine *engine, nanoseconds now)
{
	/* Between the requests of one frame, a scene that one of them has changed is assumed to move.
	 */
	const bool moved = !engine->still;

	if (appearance_animates(engine))
		engine->appearance_shown = false;
	engine->now = now;
	if (moved)
		engine_request_frame(engine);
}

static void run_tick(struct engine *engine, int64_t tick)
{
	struct world *world = engine->world;
	const int64_t ticks = tick - engine->last_tick;

	move_clock(engine, tick * TICK);
	const struct scene *scene = engine_posed(engine);
	motion_blur_record(&world->blur, scene, tick);
	array_for_each(trail, &world->motion.trails)
		points_extend(&trail->points, trail->length, mat4_origin(scene->worlds.items[trail->node]),
		              ticks);

	/* Once the scene has been still for a while, another contact test would find nothing new. */
	if (engine->last_tick * TICK <= engine->last_motion_time + (CONTACT_SPEED_TICKS + 1) * TICK)
		array_for_each(contact, &world->contacts)
			contact_update(contact, scene, engine->now, ticks, &world->motion.events);
	publish_events(engine);
	engine->last_tick = tick;
}

/* Returns how many ticks to advance when `due` are left: 1 if the credit covers them all, more to
 * spread the credit evenly over them, and more than `due` if there is no credit. */
static int64_t tick_budget_stride(const struct tick_budget *budget, int64_t due)
{
	if (budget->cost == 0)
		return 1;
	if (budget->credit <= 0)
		return due + 1;

	const int64_t affordable = MAX(budget->credit / budget->cost, 1);
	return MAX((due + affordable - 1) / affordable, 1);
}

/* Returns how far the host's clocks have moved since the last call. */
static struct host_clocks tick_budget_lap(struct tick_budget *budget)
{
	const struct host_clocks before = budget->last;

	if (budget->read_clocks)
		budget->last = budget->read_clocks();
	return (struct host_clocks){budget->last.now - before.now, budget->last.cpu - before.cpu};
}

/* Runs the ticks after `tick` and up to `last`, or as many of them as the budget allows. */
static void run_ticks(struct engine *engine, int64_t tick, int64_t last)
{
	struct tick_budget *budget = &engine->tick_budget;
	const nanoseconds earned = tick_budget_lap(budget).now;

	budget->credit = MIN(budget->credit + earned, TICK_BUDGET_BURST);
	while ((tick += tick_budget_stride(budget, last - tick)) <= last) {
		run_tick(engine, tick);
		budget->cost = tick_budget_lap(budget).cpu;
		budget->credit -= budget->cost;
	}
	measure_trails(engine);
}

/* Only the ticks that can still be seen are run, so a jump of an hour costs no more than a short
 * one. */
static void advance_to(struct engine *engine, nanoseconds now)
{
	const nanoseconds lookback =
		MAX(motion_persistence(engine), has_contacts(engine) ? CONTACT_LOOKBACK : 0);
	if (now <= engine->now)
		return;

	if (lookback == 0)
		engine->last_tick = now / TICK;
	else if (now / TICK > engine->now / TICK)
		run_ticks(engine, MAX(engine->now, now - lookback) / TICK, now / TICK);
	move_clock(engine, now);
}

void engine_start_clock(struct engine *engine, nanoseconds host_now)
{
	engine->host_now = engine->host_since = host_now;
}

void engine_set_time(struct engine *engine, nanoseconds host_now)
{
	if (host_now <= engine->host_now)
		return;
	engine->host_now = host_now;
	advance_to(engine, time_after(engine->since,
	                              scaled_time(host_now - engine->host_since, engine->speed)));
}

void engine_set_speed(struct engine *engine, double speed)
{
	engine->since = engine->now;
	engine->host_since = engine->host_now;
	engine->speed = speed;
}

void engine_skip(struct engine *engine, nanoseconds time)
{
	advance_to(engine, time_after(engine->now, time));
	engine_set_speed(engine, engine->speed);
}

void engine_resize(struct engine *engine, struct size picture)
{
	if (size_equal(engine->picture, picture))
		return;
	engine->picture = picture;
	framing_apply(engine, 0, 0);
	engine->posed = engine->still = false;
}

bool engine_wants_frame(const struct engine *engine)
{
	return !engine->posed || !engine->pose_shown || !engine->appearance_shown ||
	       engine_is_live(engine);
}

/* Comparing poses, not requests, also skips frames for a client that keeps sending one pose. */
bool engine_begin_frame(struct engine *engine)
{
	const struct scene *scene = engine_posed(engine);
	const bool moved =
		!engine->pose_shown && !(array_equal(&engine->shown, &scene->worlds) &&
	                             array_equal(&engine->shown_weights, &scene->weights));
	const bool changed = moved || !engine->appearance_shown;

	if (changed)
		array_assign(&engine->shown_weights, scene->weights.items, scene->weights.count);
	engine->pose_shown = engine->appearance_shown = true;
	return changed;
}
