#include "stage/stage.h"

#include <string.h>

#include "motion/lineage.h"
#include "stage/decor.h"
#include "stage/dress.h"
#include "stage/load.h"
#include "stage/stale.h"

/* How far back contacts are still looked for, when the clock jumps. */
#define CONTACT_MEMORY (500 * MILLISECOND)

/* Holding the framing takes a whole evaluation of the scene, so it is done no more often. */
#define FRAMING_HOLD_INTERVAL (50 * MILLISECOND)

static const enum event_kind notice_events[] = {
	[NOTICE_CLIP_END] = EVENT_CLIP_END, [NOTICE_FOUND] = EVENT_FOUND, [NOTICE_LOST] = EVENT_LOST,
	[NOTICE_STALE] = EVENT_STALE,       [NOTICE_FRESH] = EVENT_FRESH,
};

static void invalidate(struct stage *stage)
{
	stage->posed = stage->decorated = stage->still = false;
	stage->touched = true;
}

void stage_touch(struct stage *stage)
{
	invalidate(stage);
	stage->stirred = stage->now;
}

static void announce(const struct stage *stage, struct happening happening)
{
	if (stage->listener)
		stage->listener(&happening, stage->listener_data);
}

static void on_touch(const struct contact *contact, const struct touch *touch, void *data)
{
	const struct stage *stage = data;
	const struct node *nodes = stage->exhibit->scene.nodes.items;
	announce(stage, (struct happening){EVENT_CONTACT,
	                                   stage->now,
	                                   contact->name,
	                                   {nodes[touch->node].name, nodes[touch->other].name},
	                                   touch->position,
	                                   touch->speed});
}

static void pose_side(struct stage *stage, const struct contact_side *side)
{
	array_for_each(node, &side->all)
		stage_posed_node(stage, node->hull.node);
}

/* Contacts are primed at once, so that a pose which comes before the first tick can begin one. */
static void prime_contacts(struct stage *stage)
{
	struct exhibit *exhibit = stage->exhibit;

	array_for_each(index, &exhibit->unprimed_contacts) {
		struct contact *contact = &exhibit->contacts.items[*index];
		pose_side(stage, &contact->nodes);
		pose_side(stage, &contact->against);
		contact_prime(contact, &exhibit->scene);
	}
	exhibit->unprimed_contacts.count = 0;
}

void stage_refresh(struct stage *stage)
{
	struct exhibit *exhibit = stage->exhibit;

	orbit_set_rate(&exhibit->scene.rig.orbit,
	               settings_values(exhibit->settings, SECTION_CAMERA)->orbit,
	               to_seconds(stage->now), 0);
	framing_apply(&stage->framing, exhibit, stage->picture, 0, stage->now, 0);
	stage_touch(stage);
	prime_contacts(stage);
}

static void measure_trails(struct stage *stage)
{
	stage->longest_trail = 0;
	array_for_each(trail, &stage->exhibit->motion.trails)
		stage->longest_trail = MAX(stage->longest_trail, trail->length * TICK);
}

void stage_adopt(struct stage *stage, struct exhibit *exhibit)
{
	exhibit_destroy(stage->exhibit);
	stage->exhibit = exhibit;
	stage->last_tick = stage->now / TICK;
	stage->restyled = true;
	measure_trails(stage);
}

void stage_choose_subject(struct stage *stage)
{
	stage->framing = framing_for(&stage->exhibit->scene);
	stage_refresh(stage);
}

struct framing stage_held_framing(struct stage *stage)
{
	if (stage->now < stage->framing.next_hold || !framing_follows_poses(stage->exhibit))
		return stage->framing;
	stage_posed(stage);
	return (struct framing){stage->framing.subject, stage->dolly,
	                        stage->now + FRAMING_HOLD_INTERVAL};
}

/* Once an orbit has been stopped, a position means what it says. */
void stage_place_camera(struct stage *stage, unsigned parts, nanoseconds over)
{
	if (parts & PART_POSITION)
		orbit_rewind(&stage->exhibit->scene.rig.orbit, to_seconds(stage->now), to_seconds(over));
}

struct stage *stage_create(const struct source *source, struct error *error)
{
	struct settings *settings = load_settings(source, NULL, error);
	if (!settings)
		return NULL;

	struct stage *stage = g_new0(struct stage, 1);
	stage->source = source;
	stage->filed = settings_copy(settings);
	stage->speed = 1;
	stage->coreset_cache = coreset_cache_create();

	struct exhibit *exhibit =
		exhibit_build(settings, &stage->stock, stage->coreset_cache, NULL, error);
	if (!exhibit) {
		stage_destroy(stage);
		return NULL;
	}
	stage_adopt(stage, exhibit);
	stage->picture = display_headless_size(stage_display(stage));
	stage_choose_subject(stage);
	return stage;
}

void stage_destroy(struct stage *stage)
{
	if (!stage)
		return;
	exhibit_destroy(stage->exhibit);
	tweens_finish(&stage->tweens);
	settings_destroy(stage->filed);
	stock_finish(&stage->stock);
	g_hash_table_unref(stage->coreset_cache);
	framing_scratch_finish(&stage->framing_scratch);
	g_free(stage->shown.items);
	g_free(stage);
}

/* Two arrays take turns, which saves copying one at every frame. */
static void set_shown_worlds_aside(struct stage *stage, struct scene *scene)
{
	const __typeof__(scene->worlds) spare = stage->shown;

	stage->shown = scene->worlds;
	scene->worlds = spare;
	array_reserve(&scene->worlds, stage->shown.count);
	scene->worlds.count = stage->shown.count;
	stage->worlds_shown = false;
}

static void pose_camera(struct stage *stage)
{
	struct exhibit *exhibit = stage->exhibit;
	struct scene *scene = &exhibit->scene;

	if (framing_follows_poses(exhibit))
		stage->dolly = framing_apply_posed(&stage->framing, &stage->framing_scratch, exhibit,
		                                   stage->picture, stage->now);
	scene->rig.pivot = movers_look_at(&exhibit->motion.movers, scene, scene->camera, stage->now);
}

const struct scene *stage_posed(struct stage *stage)
{
	struct exhibit *exhibit = stage->exhibit;
	if (stage->posed)
		return &exhibit->scene;

	if (stage->tweens.all.count) {
		tweens_apply(&stage->tweens, exhibit, stage->now);
		framing_apply(&stage->framing, exhibit, stage->picture, 0, stage->now, 0);
		stage->restyled = true;
	}
	motion_advance(&exhibit->motion, &exhibit->scene, stage->now);
	pose_camera(stage);
	if (stage->worlds_shown)
		set_shown_worlds_aside(stage, &exhibit->scene);
	scene_resolve(&exhibit->scene, to_seconds(stage->now));
	stage->posed = true;
	stage->restyled |= stale_redress(exhibit);

	array_for_each(notice, &exhibit->motion.notices)
		announce(stage, (struct happening){notice_events[notice->kind],
		                                   notice->time,
		                                   notice->kind == NOTICE_CLIP_END ? notice->clip : NULL,
		                                   {exhibit->scene.nodes.items[notice->figure].name}});
	exhibit->motion.notices.count = 0;
	return &exhibit->scene;
}

/* Eases of settings and the camera's rig are applied only to the whole scene. */
const struct scene *stage_posed_node(struct stage *stage, int node)
{
	struct exhibit *exhibit = stage->exhibit;
	struct scene *scene = &exhibit->scene;
	if (stage->posed || stage->tweens.all.count || rig_is_used(&scene->rig))
		return stage_posed(stage);

	if (stage->worlds_shown)
		set_shown_worlds_aside(stage, scene);
	lineage_resolve(&exhibit->motion, scene, scene->camera, stage->now);
	lineage_resolve(&exhibit->motion, scene, node, stage->now);
	return scene;
}

const struct scene *stage_scene(struct stage *stage)
{
	struct exhibit *exhibit = stage->exhibit;

	stage_posed(stage);
	if (!stage->decorated) {
		exhibit->scene.seconds = to_seconds(stage->now);
		shutter_expose(&exhibit->shutter, &exhibit->scene, stage->now);
		decorate(exhibit, stage->picture);
	}
	stage->decorated = true;
	return &exhibit->scene;
}

static bool is_moving(const struct stage *stage)
{
	return !stage->still &&
	       (stage->tweens.all.count ||
	        orbit_is_moving(&stage->exhibit->scene.rig.orbit, to_seconds(stage->now)) ||
	        motion_moving(&stage->exhibit->motion, stage->now));
}

/* How long a movement goes on showing, as a trail or a blur. */
static nanoseconds afterglow(const struct stage *stage)
{
	const nanoseconds longest =
		MAX(from_seconds(stage->exhibit->scene.render.motion_blur), stage->longest_trail);
	return longest ? longest + 2 * TICK : 0;
}

static bool looks_change(const struct stage *stage)
{
	return stage->exhibit->scene.timed_shaders > 0 ||
	       stage->now < stage->stirred + afterglow(stage);
}

static bool has_contacts(const struct stage *stage)
{
	return g_hash_table_size(stage->exhibit->contact_by_name) > 0;
}

bool stage_is_live(const struct stage *stage)
{
	const bool awaits_tick = has_contacts(stage) && stage->last_tick * TICK <= stage->stirred;
	return stage->speed != 0 && (awaits_tick || looks_change(stage) || is_moving(stage));
}

static void move_clock(struct stage *stage, nanoseconds now)
{
	/* Asking takes as long as the crowd is large. So between the requests of one frame, a scene
	 * that one of them has touched is taken to be moving. */
	const bool moved = !stage->posed || is_moving(stage);

	stage->restyled |= looks_change(stage);
	stage->touched |= stage->restyled;
	stage->decorated &= !stage->restyled;
	stage->now = now;
	stage->still = !moved;
	if (moved)
		stage_touch(stage);
}

static void run_tick(struct stage *stage, int64_t tick)
{
	struct exhibit *exhibit = stage->exhibit;
	const int64_t ticks = tick - stage->last_tick;

	move_clock(stage, tick * TICK);
	const struct scene *scene = stage_posed(stage);
	shutter_record(&exhibit->shutter, scene, tick);
	array_for_each(trail, &exhibit->motion.trails)
		points_extend(&trail->points, trail->length, mat4_origin(scene->worlds.items[trail->node]),
		              ticks);

	/* Once all has been still for a while, another look would find the same. */
	if (stage->last_tick * TICK <= stage->stirred + (CONTACT_SPEED_TICKS + 1) * TICK)
		array_for_each(contact, &exhibit->contacts)
			contact_update(contact, scene, ticks, on_touch, stage);
	stage->last_tick = tick;
}

/* Runs the ticks after `tick` and up to `last`, or as many of them as the budget allows. */
static void run_ticks(struct stage *stage, int64_t tick, int64_t last)
{
	struct tick_budget *budget = &stage->tick_budget;

	tick_budget_begin(budget);
	while ((tick += tick_budget_stride(budget, last - tick)) <= last) {
		run_tick(stage, tick);
		tick_budget_charge(budget);
	}
	measure_trails(stage);
}

/* Only the ticks that can still be seen are run, so a jump of an hour costs no more than a short
 * one. */
static void advance_to(struct stage *stage, nanoseconds now)
{
	const nanoseconds remembered = MAX(afterglow(stage), has_contacts(stage) ? CONTACT_MEMORY : 0);
	if (now <= stage->now)
		return;

	if (remembered == 0)
		stage->last_tick = now / TICK;
	else if (now / TICK > stage->now / TICK)
		run_ticks(stage, MAX(stage->now, now - remembered) / TICK, now / TICK);
	move_clock(stage, now);
}

void stage_start_clock(struct stage *stage, nanoseconds host_now)
{
	stage->host_now = stage->host_since = host_now;
}

void stage_set_time(struct stage *stage, nanoseconds host_now)
{
	if (host_now <= stage->host_now)
		return;
	stage->host_now = host_now;
	advance_to(stage,
	           time_after(stage->since, scaled_time(host_now - stage->host_since, stage->speed)));
}

void stage_set_speed(struct stage *stage, double speed)
{
	stage->since = stage->now;
	stage->host_since = stage->host_now;
	stage->speed = speed;
}

void stage_skip(struct stage *stage, nanoseconds time)
{
	advance_to(stage, time_after(stage->now, time));
	stage_set_speed(stage, stage->speed);
}

void stage_resize(struct stage *stage, struct size picture)
{
	if (size_equal(stage->picture, picture))
		return;
	stage->picture = picture;
	framing_apply(&stage->framing, stage->exhibit, picture, 0, stage->now, 0);
	invalidate(stage);
}

bool stage_wants_frame(const struct stage *stage)
{
	return stage->touched || stage_is_live(stage);
}

/* Comparing the outcome, not the requests, also catches a sender that repeats one pose for ever. */
bool stage_begin_frame(struct stage *stage)
{
	const struct scene *scene = stage_posed(stage);
	const int count = scene->worlds.count;
	const bool moved = !stage->worlds_shown && (count != stage->shown.count ||
	                                            memcmp(stage->shown.items, scene->worlds.items,
	                                                   sizeof(mat4s) * count) != 0);
	const bool changed = stage->restyled || moved;

	stage->worlds_shown = true;
	stage->touched = stage->restyled = false;
	return changed;
}
