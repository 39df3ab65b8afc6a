#include "motion/saved_state.h"

#include "motion/robot_joint_value.h"
#include "scene/model_tree.h"

/* FNV-1a. Recordings store these hashes, so it must never change. */
#define HASH_START UINT32_C(2166136261)

static uint32_t hash_number(uint32_t hash, uint32_t number)
{
	return (hash ^ number) * UINT32_C(16777619);
}

static uint32_t hash_text(uint32_t hash, const char *text)
{
	do
		hash = hash_number(hash, (unsigned char)*text);
	while (*text++);
	return hash;
}

static struct skeleton_key skeleton_key_of(const struct figure *figure, const struct scene *scene)
{
	const struct model *model = figure->body.model;
	uint32_t hash = HASH_START;

	for (int i = 0; i < model->joints.count; i++)
		hash = hash_number(hash_text(hash, model->joints.items[i].name), model->parents.items[i]);
	return (struct skeleton_key){hash, figure->body.scale,
	                             scene->nodes.items[figure_joint_node(figure, 0)].rest};
}

/* In formats 1 and 2, a skeleton's hash went on over each morph's full name and its owner. */
static uint32_t hash_with_morphs(uint32_t hash, const struct model *model)
{
	array_for_each(morph, &model->morphs)
		hash = hash_number(hash_text(hash, morph->name), morph->owner);
	return hash;
}

/* Returns whether the state is from a release that left every joint with its parent in the file. */
static bool is_in_files_tree(const struct figure *figure, struct skeleton_key key)
{
	const struct model *model = figure->body.model;
	const struct file_joint *in_file = model->in_file.items;
	g_autofree int *order = g_new(int, model->in_file.count);
	uint32_t hash = HASH_START;

	for (int joint = 0; joint < model->in_file.count; joint++)
		order[in_file[joint].index] = joint;
	for (int i = 0; i < model->in_file.count; i++)
		hash = hash_number(hash_text(hash, in_file[order[i]].name),
		                   i ? in_file[in_file[order[i]].parent].index : NO_PARENT);
	return model->in_file.count &&
	       (hash == key.skeleton || hash_with_morphs(hash, model) == key.skeleton);
}

/* Converts such a state's poses, once they are restored, so that each joint is where it was. */
static void adopt_new_parents(struct motion *motion, struct scene *scene,
                              const struct figure *figure, nanoseconds now)
{
	const struct model *model = figure->body.model;
	struct transform *pose = motion_target_pose(motion, scene, figure);

	for (int joint = 1; joint < model->joints.count; joint++) {
		struct transform rest = model->in_file.items[joint].rest;
		rest.position = glms_vec3_scale(rest.position, figure->body.scale);
		transform_copy_parts(&pose[joint], &rest,
		                     PART_ALL & ~scene->posed.items[figure_joint_node(figure, joint)]);
	}
	model_pose_from_file(model, pose);
	for (int joint = 1; joint < model->joints.count; joint++) {
		const int node = figure_joint_node(figure, joint);
		if (model->in_file.items[joint].parent == model->parents.items[joint] ||
		    !scene->posed.items[node])
			continue;
		scene->posed.items[node] = PART_ALL;
		node_tweens_send(&motion->tweens, scene, node, &pose[joint], PART_ALL, now, 0);
	}
}

/* Compares with a tolerance, because a recording may come from another kind of processor. */
static bool same_body(const struct figure *figure, const struct scene *scene, struct skeleton_key b)
{
	const struct skeleton_key a = skeleton_key_of(figure, scene);
	const float slack = 1e-4f;

	if (a.skeleton != b.skeleton && hash_with_morphs(a.skeleton, figure->body.model) != b.skeleton)
		return false;
	return fabsf(a.scale - b.scale) <= slack * a.scale &&
	       rotation_angle_between(a.root.rotation, b.root.rotation) <= slack &&
	       glms_vec3_distance(a.root.position, b.root.position) <=
	           slack * glms_vec3_norm(a.root.position);
}

static uint32_t idle_hash(const struct player *player)
{
	uint32_t hash = HASH_START;
	array_for_each(binding, &player->idle)
		hash = hash_text(hash, binding->clip->name);
	return hash;
}

static void save_morphs(const struct figure *figure, struct saved_figure *saved)
{
	for (int i = 0; i < figure_morph_count(figure); i++) {
		const struct morph_override *override = &figure->overrides[i];
		if (override->posed || override->duration || saved->fade)
			array_append(
				&saved->morphs,
				(struct saved_morph){g_strdup(figure->body.model->morphs.items[i].name), *override,
			                         saved->fade ? figure->player.fade_from_weights.items[i] : 0});
	}
}

struct saved_figure figure_save(const struct figure *figure, const struct scene *scene,
                                nanoseconds now)
{
	const struct player *player = &figure->player;
	const bool fading = now < player->since + player->fade;

	struct playback playback = player->playback;
	const bool by_client = playback.binding.model && playback.binding.model->resource.source;

	playback.binding.model = by_client ? resource_ref(playback.binding.model) : NULL;
	struct saved_figure saved = {
		.name = g_strdup(scene->nodes.items[figure->node].name),
		.body = skeleton_key_of(figure, scene),
		.anchor = figure->anchor,
		.driver = player->driver,
		.playback = playback,
		.since = player->since,
		.fade = fading ? player->fade : 0,
		.feed = figure->feed,
		.follower = g_memdup2(figure->follower, sizeof(*figure->follower)),
		.sensors = g_memdup2(figure->sensors, sizeof(*figure->sensors)),
		.idle = idle_hash(player),
	};
	if (fading)
		array_assign(&saved.fade_from, player->fade_from.items, figure_joint_count(figure));
	if (player->driver == DRIVER_IDLE) {
		array_assign(&saved.pose, figure_pose(figure, scene), figure_joint_count(figure));
		array_assign(&saved.weights, figure_weights(figure, scene), figure_morph_count(figure));
	}
	save_morphs(figure, &saved);
	return saved;
}

static struct saved_node save_node(const struct motion *motion, const struct scene *scene,
                                   int index)
{
	const struct node *node = &scene->nodes.items[index];
	struct saved_node saved = {g_strdup(node->name), scene->posed.items[index],
	                           scene->locals.items[index], node->tween != NO_INDEX};

	if (saved.moves)
		saved.tween = motion->tweens.all.items[node->tween];
	if (node->value_source)
		joint_value_save(motion_figure_of(motion, scene, index), scene, index, &saved);
	if (node->trail != NO_INDEX) {
		const struct points trail = motion->trails.items[node->trail].points;
		saved.trail =
			(struct points){g_memdup2(trail.items, sizeof(vec3s) * trail.count), trail.count};
	}
	return saved;
}

struct saved_motion motion_save(const struct motion *motion, const struct scene *scene,
                                nanoseconds now)
{
	struct saved_motion saved = {0};

	/* Growing these arrays would copy megabytes for a crowd, and unused pages are never touched. */
	array_reserve(&saved.figures, motion->figures.count);
	array_reserve(&saved.nodes, scene->nodes.count);
	array_for_each(figure, &motion->figures)
		array_append(&saved.figures, figure_save(figure, scene, now));
	for (int i = 0; i < scene->nodes.count; i++) {
		const struct node *node = &scene->nodes.items[i];
		if (scene->posed.items[i] || node->tween != NO_INDEX || node->trail != NO_INDEX)
			array_append(&saved.nodes, save_node(motion, scene, i));
	}
	return saved;
}

void saved_figure_finish(struct saved_figure *saved)
{
	clip_binding_finish(&saved->playback.binding);
	array_for_each(morph, &saved->morphs)
		g_free(morph->name);
	g_free(saved->morphs.items);
	g_free(saved->unnamed_weights.items);
	g_free(saved->fade_from.items);
	g_free(saved->pose.items);
	g_free(saved->weights.items);
	g_free(saved->follower);
	g_free(saved->sensors);
	g_free(saved->name);
}

void saved_motion_finish(struct saved_motion *saved)
{
	array_for_each(node, &saved->nodes) {
		g_free(node->name);
		g_free(node->trail.items);
	}
	array_finish_each(&saved->figures, saved_figure_finish);
	g_free(saved->nodes.items);
}

/* Only a full name counts, since migrated state also offers joints, which a label could match. */
static int find_morph(const struct model *model, const char *name)
{
	const int morph = model_find_morph(model, name);
	return morph != NO_MORPH && g_str_equal(model->morphs.items[morph].name, name) ? morph
	                                                                               : NO_MORPH;
}

/* Returns the weights that a fade starts from, for the caller to free. */
static float *fade_weights(const struct model *model, const struct saved_figure *saved)
{
	const int unnamed = saved->unnamed_weights.count - model->joints.count;
	float *weights = g_new(float, model->morphs.count);

	clip_sample_weights(model, NULL, 0, weights);
	array_for_each(each, &saved->morphs) {
		const int morph = find_morph(model, each->name);
		if (morph != NO_MORPH)
			weights[morph] = each->fade_from;
	}
	for (int i = 0; i < MIN(unnamed, model->morphs.count); i++)
		weights[i] = saved->unnamed_weights.items[model->joints.count + i];
	return weights;
}

static void restore_morph(struct scene *scene, struct figure *figure,
                          const struct saved_morph *saved, nanoseconds now)
{
	const int morph = find_morph(figure->body.model, saved->name);
	if (morph == NO_MORPH)
		return;

	struct morph_override *override = &figure->overrides[morph];
	*override = saved->override;

	/* A reset that is still easing goes on towards the new model's rest. */
	if (!override->posed)
		override->target = figure->body.model->morphs.items[morph].rest_weight;
	morph_override_apply(override, &figure_weights(figure, scene)[morph], now);
}

/* A different body also continues the clip, if it can play it, but has no pose to fade from. */
static void restore_driver(struct motion *motion, struct figure *figure,
                           const struct saved_figure *saved, bool same, nanoseconds now)
{
	struct player *player = &figure->player;
	const int joints = figure_joint_count(figure);
	g_autofree float *weights = fade_weights(figure->body.model, saved);
	const struct body_pose from = {&figure->body, saved->fade_from.items, weights};
	const nanoseconds fade = same && saved->fade_from.count >= joints ? saved->fade : 0;
	struct playback playback = saved->playback;
	struct error unplayable;

	if (saved->driver == DRIVER_POSE)
		player_use_poses(player);
	else if (figure->follower)
		player_set_driver(player, DRIVER_LANDMARKS, from, saved->since, fade);
	else if (saved->driver == DRIVER_CLIP && playback.binding.model &&
	         clip_binding_init(&playback.binding, &figure->body, playback.binding.model,
	                           playback.binding.clip, &unplayable))
		player_play(player, from, playback, saved->since, fade);
	else if (same && saved->pose.count == joints &&
	         saved->weights.count == figure_morph_count(figure) && saved->idle != idle_hash(player))
		player_set_driver(
			player, DRIVER_IDLE,
			(struct body_pose){&figure->body, saved->pose.items, saved->weights.items}, now,
			DEFAULT_FADE);
	else
		player_set_driver(player, DRIVER_IDLE, from, saved->since, fade);

	if (player->driver == DRIVER_CLIP)
		multimap_add(&motion->players, player->playback.name, figure->node);
}

void figure_restore_player(struct motion *motion, struct scene *scene, struct figure *figure,
                           struct player player, const struct saved_figure *saved, nanoseconds now)
{
	const bool was_driven = player_drives(&figure->player);

	multimap_remove(&motion->players, figure->player.playback.name, figure->node);
	player_finish(&figure->player);
	figure->player = player;
	restore_driver(motion, figure, saved, true, now);

	if (player_drives(&figure->player))
		motion_leave_to_clips(motion, scene, figure);

	/* What the old clips did is undone, as it would be in a new scene. */
	for (int joint = 0; was_driven && joint < figure_joint_count(figure); joint++) {
		const int node = figure_joint_node(figure, joint);
		transform_copy_parts(&scene->locals.items[node], &scene->nodes.items[node].rest,
		                     PART_ALL & ~scene->posed.items[node]);
	}
	for (int morph = 0; was_driven && morph < figure_morph_count(figure); morph++)
		if (!figure->overrides[morph].posed)
			figure_weights(figure, scene)[morph] =
				figure->body.model->morphs.items[morph].rest_weight;
}

static void restore_figure(struct motion *motion, struct figure *figure,
                           const struct saved_figure *saved, bool same, nanoseconds now)
{
	const struct model *model = figure->body.model;
	const bool same_anchor = same && figure->anchor.mode == saved->anchor.mode &&
	                         figure->anchor.joint == saved->anchor.joint;

	/* A tracker's state describes the person and not the figure, so it suits any humanoid. */
	if (saved->driver == DRIVER_LANDMARKS && saved->follower && model->is_humanoid) {
		figure->follower = g_memdup2(saved->follower, sizeof(*saved->follower));
		figure->follower->foot_lock.legs = legs_measure(model, &motion->space);
		figure->follower->anchored &= same_anchor;
	}
	figure->sensors = g_memdup2(saved->sensors, sizeof(*saved->sensors));
	figure->feed = saved->feed;
	restore_driver(motion, figure, saved, same, now);
	if (same_anchor && figure->anchor.mode != ANCHOR_NONE)
		figure->anchor = saved->anchor;
}

static void restore_node(struct motion *motion, struct scene *scene, const struct saved_node *saved,
                         const bool *same_bodies, nanoseconds now)
{
	const int node = scene_find_node(scene, saved->name);
	if (node == NO_NODE)
		return;

	/* A joint's position belongs to one body: on another it would pull the skeleton apart. */
	const struct figure *figure = motion_figure_of(motion, scene, node);
	const bool is_joint = figure && figure->node != node;
	const unsigned possible =
		(is_joint && !same_bodies[figure - motion->figures.items] ? ~PART_POSITION : PART_ALL);
	const unsigned parts = saved->posed & possible;
	const unsigned by_value =
		is_joint && saved->value_source ? joint_moving_part(figure_joint_of(figure, node)) : 0;
	const int trail = scene->nodes.items[node].trail;

	if (trail != NO_INDEX)
		trail_refill(&motion->trails.items[trail], saved->trail,
		             motion->trails.items[trail].length);
	if (is_joint && (figure->follower || player_drives(&figure->player)))
		return;

	scene->posed.items[node] = parts;
	scene->nodes.items[node].value_source = by_value ? saved->value_source : VALUE_NONE;
	scene->nodes.items[node].value = saved->value;
	if (saved->moves && (by_value || !saved->value_source))
		node_tweens_inherit(&motion->tweens, scene, node, &saved->tween, parts, possible | by_value,
		                    now);
	else
		node_tweens_send(&motion->tweens, scene, node, &saved->local, parts, now, 0);
}

static struct figure *find_figure(const struct motion *motion, const struct scene *scene,
                                  const char *name)
{
	const int node = scene_find_node(scene, name);
	struct figure *figure = node == NO_NODE ? NULL : motion_figure_of(motion, scene, node);

	return figure && figure->node == node ? figure : NULL;
}

void motion_restore(struct motion *motion, struct scene *scene, const struct saved_motion *saved,
                    nanoseconds now)
{
	g_autofree bool *same_bodies = g_new0(bool, motion->figures.count + 1);

	array_for_each(each, &saved->figures) {
		struct figure *figure = find_figure(motion, scene, each->name);
		if (!figure)
			continue;

		const bool same = same_body(figure, scene, each->body);
		same_bodies[figure - motion->figures.items] = same || is_in_files_tree(figure, each->body);
		restore_figure(motion, figure, each, same, now);
		array_for_each(morph, &each->morphs)
			restore_morph(scene, figure, morph, now);
	}
	array_for_each(each, &saved->nodes)
		restore_node(motion, scene, each, same_bodies, now);
	array_for_each(each, &saved->figures) {
		const struct figure *figure = find_figure(motion, scene, each->name);
		if (figure && is_in_files_tree(figure, each->body))
			adopt_new_parents(motion, scene, figure, now);
	}
	array_for_each(figure, &motion->figures)
		if (figure->body.model->is_robot)
			joint_values_restore(motion, scene, figure);
}
