#include "motion/motion.h"

/* The fade into and out of tracking. A person seldom stands as the figure does. */
#define FOLLOWING_FADE (400 * MILLISECOND)

void figure_finish(struct figure *figure)
{
	player_finish(&figure->player);
	body_finish(&figure->body);
	g_free(figure->overrides);
	g_free(figure->follower);
	g_free(figure->sensors);
}

void motion_finish(struct motion *motion)
{
	array_finish_each(&motion->figures, figure_finish);
	humanoid_pose_space_finish(&motion->space);
	array_for_each(trail, &motion->trails)
		g_free(trail->points.items);
	g_free(motion->trails.items);
	g_free(motion->events.all.items);
	multimap_finish(&motion->players);
	g_free(motion->tweens.all.items);
	g_free(motion->scratch_pose.items);
	g_free(motion->named_figures.items);
	g_clear_pointer(&motion->rest_rotations, g_hash_table_unref);
}

static void number_nodes(struct scene *scene, const struct figure *figure, int index)
{
	for (int i = 0; i <= figure_joint_count(figure); i++)
		scene->nodes.items[figure->node + i].figure = index;
}

void motion_add_figure(struct motion *motion, struct scene *scene, struct figure figure)
{
	const struct model *model = figure.body.model;
	figure.node = scene->nodes.count - 1;
	figure.name = scene->nodes.items[figure.node].name;

	array_reserve(&motion->scratch_pose, model->joints.count);
	body_rest_pose(&figure.body, motion->scratch_pose.items);
	for (int joint = 0; joint < model->joints.count; joint++)
		scene_add_node(scene, g_strconcat(figure.name, "/", model->joints.items[joint].name, NULL),
		               figure_joint_node(&figure, model->parents.items[joint]),
		               motion->scratch_pose.items[joint]);

	figure.overrides = g_new0(struct morph_override, model->morphs.count);
	scene->nodes.items[figure.node].first_weight = scene->weights.count;
	array_for_each(morph, &model->morphs) {
		array_append(&scene->weights, morph->rest_weight);
		array_append(&scene->rest_weights, morph->rest_weight);
	}

	number_nodes(scene, &figure, motion->figures.count);
	array_append(&motion->figures, figure);
}

static void remove_weights(struct motion *motion, struct scene *scene, const struct figure *figure)
{
	const int first = scene->nodes.items[figure->node].first_weight;
	const int count = figure_morph_count(figure);
	if (count == 0)
		return;

	array_remove_range(&scene->weights, first, count);
	array_remove_range(&scene->rest_weights, first, count);
	array_for_each(other, &motion->figures)
		if (scene->nodes.items[other->node].first_weight > first)
			scene->nodes.items[other->node].first_weight -= count;
}

void motion_remove_figure(struct motion *motion, struct scene *scene, struct figure *figure,
                          nanoseconds now)
{
	const struct figure *last = &motion->figures.items[motion->figures.count - 1];

	/* A clip that has ended by now still reports its event. */
	motion_advance_figure(motion, scene, figure, now);
	multimap_remove(&motion->players, figure->player.playback.name, figure->node);
	body_release_rest_rotations(&figure->body, motion->rest_rotations);
	remove_weights(motion, scene, figure);

	number_nodes(scene, last, (int)(figure - motion->figures.items));
	figure_finish(figure);
	*figure = *last;
	motion->figures.count--;
}

struct figure *motion_figure_of(const struct motion *motion, const struct scene *scene, int node)
{
	const int index = scene->nodes.items[node].figure;
	return index == NO_INDEX ? NULL : &motion->figures.items[index];
}

struct transform *motion_target_pose(struct motion *motion, const struct scene *scene,
                                     const struct figure *figure)
{
	struct transform *pose = motion->scratch_pose.items;
	for (int joint = 0; joint < figure_joint_count(figure); joint++)
		pose[joint] = node_tweens_target(&motion->tweens, scene, figure_joint_node(figure, joint));
	return pose;
}

static struct body_pose body_pose_of(const struct figure *figure, const struct scene *scene)
{
	return (struct body_pose){&figure->body, figure_pose(figure, scene),
	                          figure_weights(figure, scene)};
}

void morph_override_apply(struct morph_override *override, float *weight, nanoseconds now)
{
	if (!override->posed && !override->duration)
		return;

	if (now < override->since + override->duration) {
		const float t = (float)(now - override->since) / (float) override->duration;
		*weight =
			glm_lerp(override->from, override->target, override->under_way ? t : ease_in_out(t));
	} else {
		*weight = override->target;
		*override = (struct morph_override){override->posed, override->target};
	}
}

void morph_override_send(struct morph_override *override, float *weight, float target,
                         nanoseconds now, nanoseconds duration)
{
	morph_override_apply(override, weight, now);

	const bool under_way =
		duration && override->duration && (override->under_way || now > override->since);
	*override = (struct morph_override){true, target, *weight, now, duration, under_way};
	morph_override_apply(override, weight, now);
}

static void apply_overrides(struct figure *figure, struct scene *scene, nanoseconds now)
{
	float *weights = figure_weights(figure, scene);
	for (int morph = 0; morph < figure_morph_count(figure); morph++)
		morph_override_apply(&figure->overrides[morph], &weights[morph], now);
}

/* Hands the morphs that a clip animates back to that clip. */
static void release_overrides(struct figure *figure, const struct clip_binding *binding)
{
	array_for_each(curve, &binding->clip->curves)
		if (curve->part == CURVE_WEIGHT && !binding->retargeted)
			figure->overrides[curve->target] = (struct morph_override){0};
}

/* What a clip leaves behind counts as a pose, so that a reload keeps it. */
static void mark_as_posed(const struct figure *figure, struct scene *scene)
{
	for (int joint = 0; joint < figure_joint_count(figure); joint++) {
		const int node = figure_joint_node(figure, joint);
		scene->posed.items[node] |=
			transform_differences(&scene->locals.items[node], &scene->nodes.items[node].rest);
	}
	for (int morph = 0; morph < figure_morph_count(figure); morph++) {
		struct morph_override *override = &figure->overrides[morph];
		const float weight = figure_weights(figure, scene)[morph];

		override->posed |= weight != figure->body.model->morphs.items[morph].rest_weight;
		if (!override->duration)
			override->target = weight;
	}
}

static void advance_player(struct motion *motion, struct scene *scene, struct figure *figure,
                           nanoseconds now)
{
	const bool was_playing = figure->player.driver == DRIVER_CLIP;

	player_advance(&figure->player, now, &motion->space, body_pose_of(figure, scene));
	apply_overrides(figure, scene, now);
	if (was_playing && figure->player.driver != DRIVER_CLIP) {
		struct scene_event ending = {EVENT_CLIP_END, figure->player.since, {figure->name}};
		g_strlcpy(ending.name, figure->player.playback.name, sizeof(ending.name));
		event_queue_add(&motion->events, ending);
	}
	if (!player_drives(&figure->player))
		mark_as_posed(figure, scene);
}

void motion_leave_to_clips(struct motion *motion, struct scene *scene, const struct figure *figure)
{
	for (int joint = 0; joint < figure_joint_count(figure); joint++) {
		node_tweens_halt(&motion->tweens, scene, figure_joint_node(figure, joint));
		scene->posed.items[figure_joint_node(figure, joint)] = 0;
		scene->nodes.items[figure_joint_node(figure, joint)].value_source = VALUE_NONE;
	}
}

static void leave_to_clips(struct motion *motion, struct scene *scene, struct figure *figure)
{
	anchor_release(&figure->anchor);
	motion_leave_to_clips(motion, scene, figure);
}

static void stop_following(struct motion *motion, struct scene *scene, struct figure *figure,
                           nanoseconds now)
{
	if (!figure->follower)
		return;
	g_clear_pointer(&figure->follower, g_free);
	mark_as_posed(figure, scene);
	event_queue_add(&motion->events, (struct scene_event){EVENT_LOST, now, {figure->name}});
}

static void return_to_idle(struct motion *motion, struct scene *scene, struct figure *figure,
                           nanoseconds now, nanoseconds fade)
{
	const bool was_driven = player_drives(&figure->player);

	stop_following(motion, scene, figure, now);
	if (figure->player.driver != DRIVER_IDLE)
		player_set_driver(&figure->player, DRIVER_IDLE, body_pose_of(figure, scene), now, fade);
	array_for_each(binding, &figure->player.idle)
		release_overrides(figure, binding);
	if (player_drives(&figure->player))
		leave_to_clips(motion, scene, figure);
	else if (was_driven)
		mark_as_posed(figure, scene);
}

static void advance_follower(struct motion *motion, struct scene *scene, struct figure *figure,
                             nanoseconds now)
{
	const nanoseconds end =
		figure->timeout ? figure->follower->tracker.time + figure->timeout : INT64_MAX;

	follower_pose(figure, &motion->space, MIN(now, end), figure_pose(figure, scene));
	if (now >= end)
		return_to_idle(motion, scene, figure, end, FOLLOWING_FADE);
}

/* A feed that has not begun did not go stale at any moment, so it raises no event. */
static void advance_feed(struct motion *motion, struct figure *figure, nanoseconds now)
{
	struct feed *feed = &figure->feed;
	const bool stale = figure_is_stale(figure, now);
	const nanoseconds time = stale ? feed->last + figure->stale_after : now;

	if (stale != feed->stale && feed->begun)
		event_queue_add(
			&motion->events,
			(struct scene_event){stale ? EVENT_STALE : EVENT_FRESH, time, {figure->name}});
	feed->stale = stale;
}

void motion_advance_figure(struct motion *motion, struct scene *scene, struct figure *figure,
                           nanoseconds now)
{
	if (figure->follower)
		advance_follower(motion, scene, figure, now);
	advance_feed(motion, figure, now);
	if (player_drives(&figure->player)) {
		advance_player(motion, scene, figure, now);
		return;
	}

	apply_overrides(figure, scene, now);

	bool moved = false;
	for (int joint = 0; motion->tweens.all.count && joint < figure_joint_count(figure); joint++)
		moved |= node_tweens_advance(&motion->tweens, scene, figure_joint_node(figure, joint), now);
	if (moved)
		anchor_enforce(&figure->anchor, figure->body.model, figure_pose(figure, scene));
}

void motion_advance(struct motion *motion, struct scene *scene, nanoseconds now)
{
	array_for_each(figure, &motion->figures)
		motion_advance_figure(motion, scene, figure, now);

	/* The loop runs backwards, because the last tween is moved into a finished one's slot. */
	for (int i = motion->tweens.all.count - 1; i >= 0; i--) {
		const int node = motion->tweens.all.items[i].node;
		if (!motion_figure_with_joint(motion, scene, node))
			node_tweens_advance(&motion->tweens, scene, node, now);
	}
}

static bool awaits_change(const struct figure *figure, nanoseconds now)
{
	for (int morph = 0; morph < figure_morph_count(figure); morph++)
		if (now < figure->overrides[morph].since + figure->overrides[morph].duration)
			return true;
	return (figure->stale_after && !figure->feed.stale) ||
	       (figure->follower &&
	        (figure->timeout || now < figure->follower->tracker.time + TRACKER_SETTLES));
}

bool motion_moving(const struct motion *motion, nanoseconds now)
{
	array_for_each(figure, &motion->figures)
		if (player_moving(&figure->player, now) || awaits_change(figure, now))
			return true;
	return node_tweens_moving(&motion->tweens, now);
}

void motion_play(struct motion *motion, struct scene *scene, struct figure *figure,
                 struct playback playback, nanoseconds now, nanoseconds fade)
{
	motion_advance_figure(motion, scene, figure, now);
	stop_following(motion, scene, figure, now);
	leave_to_clips(motion, scene, figure);
	release_overrides(figure, &playback.binding);
	multimap_remove(&motion->players, figure->player.playback.name, figure->node);
	multimap_add(&motion->players, playback.name, figure->node);
	player_play(&figure->player, body_pose_of(figure, scene), playback, now, fade);
}

void motion_stop(struct motion *motion, struct scene *scene, struct figure *figure, nanoseconds now,
                 nanoseconds fade)
{
	motion_advance_figure(motion, scene, figure, now);
	return_to_idle(motion, scene, figure, now, fade);
}

void motion_take_over(struct motion *motion, struct scene *scene, struct figure *figure,
                      nanoseconds now)
{
	motion_advance_figure(motion, scene, figure, now);
	stop_following(motion, scene, figure, now);
	if (player_drives(&figure->player))
		mark_as_posed(figure, scene);
	player_use_poses(&figure->player);
}

static void start_following(struct motion *motion, struct scene *scene, struct figure *figure,
                            nanoseconds now, nanoseconds fade)
{
	leave_to_clips(motion, scene, figure);
	player_set_driver(&figure->player, DRIVER_LANDMARKS, body_pose_of(figure, scene), now, fade);
	figure->follower = g_new0(struct follower, 1);
	figure->follower->foot_lock.legs = legs_measure(figure->body.model, &motion->space);
	event_queue_add(&motion->events, (struct scene_event){EVENT_FOUND, now, {figure->name}});
}

bool motion_follow(struct motion *motion, struct scene *scene, struct figure *figure,
                   struct tracker_frame frame, nanoseconds now)
{
	const struct bone_vectors bones = keypoints_bone_vectors(&frame.points);

	motion_feed(motion, figure, now);
	if (!bone_vectors_show_a_person(&bones))
		return false;

	/* At the scene's first moment there is nothing yet to fade from. */
	frame.exact = frame.timeless || figure->exact_landmarks;
	if (!figure->follower)
		start_following(motion, scene, figure, now, now == 0 ? 0 : FOLLOWING_FADE);
	if (frame.exact)
		figure->player.fade = 0;
	follower_update(figure, &frame, figure_pose(figure, scene), now);
	return true;
}

void motion_set_morph(struct motion *motion, struct scene *scene, struct figure *figure, int morph,
                      float weight, nanoseconds now, nanoseconds over)
{
	struct morph_override *override = &figure->overrides[morph];

	over = over < 0 ? figure->smoothing : over;

	/* An ease starts from wherever a clip has the weight now. */
	if (over && !override->posed)
		motion_advance_figure(motion, scene, figure, now);
	morph_override_send(override, &figure_weights(figure, scene)[morph], weight, now, over);
	motion_feed(motion, figure, now);
}

void motion_feed(struct motion *motion, struct figure *figure, nanoseconds now)
{
	advance_feed(motion, figure, now);
	figure->feed.begun = true;
	figure->feed.last = now;
	advance_feed(motion, figure, now);
}
