#include "motion/motion.h"

#include "motion/morph.h"

void figure_finish(struct figure *figure)
{
	player_finish(&figure->player);
	body_finish(&figure->body);
}

void motion_finish(struct motion *motion)
{
	array_for_each(figure, &motion->figures)
		figure_finish(figure);
	player_space_finish(&motion->space);
	array_for_each(trail, &motion->trails)
		g_free(trail->points.items);
	g_free(motion->trails.items);
	g_free(motion->endings.items);
	g_free(motion->figures.items);
	g_free(motion->movers.all.items);
	g_free(motion->spare_pose.items);
	g_free(motion->spare_weights.items);
	g_free(motion->named_figures.items);
	g_clear_pointer(&motion->rest_turns, g_hash_table_unref);
}

void motion_add_figure(struct motion *motion, struct scene *scene, struct figure figure)
{
	const struct model *model = figure.body.model;
	figure.node = scene->nodes.count - 1;
	const char *name = scene->nodes.items[figure.node].name;

	array_reserve(&motion->spare_pose, model->joints.count);
	body_rest_pose(&figure.body, motion->spare_pose.items);
	for (int joint = 0; joint < model->joints.count; joint++)
		scene_add_node(scene, g_strconcat(name, "/", model->joints.items[joint].name, NULL),
		               figure_joint_node(&figure, model->parents.items[joint]),
		               motion->spare_pose.items[joint]);

	for (int node = figure.node; node < scene->nodes.count; node++)
		scene->nodes.items[node].figure = motion->figures.count;
	array_append(&motion->figures, figure);
}

struct figure *motion_figure_of(const struct motion *motion, const struct scene *scene, int node)
{
	const int index = scene->nodes.items[node].figure;
	return index == NO_INDEX ? NULL : &motion->figures.items[index];
}

/* What a clip leaves behind counts as a pose, so that a reload keeps it. */
static void mark_as_posed(const struct figure *figure, struct scene *scene)
{
	for (int joint = 0; joint < figure_joint_count(figure); joint++) {
		struct node *node = &scene->nodes.items[figure_joint_node(figure, joint)];
		node->posed |= transform_differences(&figure_pose(figure, scene)[joint], &node->rest);
	}
}

static void advance_player(struct motion *motion, struct scene *scene, struct figure *figure,
                           nanoseconds now)
{
	const bool was_playing = figure->player.driver == DRIVER_CLIP;

	morphs_put_aside(motion, scene, figure);
	player_advance(&figure->player, &figure->body, now, &motion->space, figure_pose(figure, scene));
	morphs_put_back(motion, scene, figure, now);
	if (was_playing && figure->player.driver != DRIVER_CLIP) {
		struct clip_ending ending = {figure->node, figure->player.since};
		g_strlcpy(ending.clip, figure->player.playback.name, sizeof(ending.clip));
		array_append(&motion->endings, ending);
	}
	if (!player_drives(&figure->player))
		mark_as_posed(figure, scene);
}

void motion_advance_figure(struct motion *motion, struct scene *scene, struct figure *figure,
                           nanoseconds now)
{
	if (player_drives(&figure->player)) {
		advance_player(motion, scene, figure, now);
		return;
	}

	bool moved = false;
	for (int joint = 0; motion->movers.all.count && joint < figure_joint_count(figure); joint++)
		moved |= movers_advance(&motion->movers, scene, figure_joint_node(figure, joint), now);
	if (moved)
		anchor_enforce(&figure->anchor, figure->body.model, figure_pose(figure, scene));
}

void motion_advance(struct motion *motion, struct scene *scene, nanoseconds now)
{
	array_for_each(figure, &motion->figures)
		motion_advance_figure(motion, scene, figure, now);

	/* Backwards, because a finished mover's place goes to the last one. */
	for (int i = motion->movers.all.count - 1; i >= 0; i--) {
		const int node = motion->movers.all.items[i].node;
		const struct figure *figure = motion_figure_of(motion, scene, node);
		if (!figure || figure->node == node)
			movers_advance(&motion->movers, scene, node, now);
	}
}

bool motion_moving(const struct motion *motion, nanoseconds now)
{
	array_for_each(figure, &motion->figures)
		if (player_moving(&figure->player, now))
			return true;
	return movers_moving(&motion->movers, now);
}

static void leave_to_clips(struct motion *motion, struct scene *scene, struct figure *figure)
{
	anchor_release(&figure->anchor);
	for (int joint = 0; joint < figure_joint_count(figure); joint++) {
		if (figure->body.model->joints.items[joint].kind == JOINT_WEIGHT)
			continue;
		movers_halt(&motion->movers, scene, figure_joint_node(figure, joint));
		scene->nodes.items[figure_joint_node(figure, joint)].posed = 0;
	}
}

void motion_play(struct motion *motion, struct scene *scene, struct figure *figure,
                 struct playback playback, nanoseconds now, nanoseconds fade)
{
	motion_advance_figure(motion, scene, figure, now);
	leave_to_clips(motion, scene, figure);
	morphs_release(motion, scene, figure, &playback.take);
	player_play(&figure->player, &figure->body, figure_pose(figure, scene), playback, now, fade);
}

void motion_stop(struct motion *motion, struct scene *scene, struct figure *figure, nanoseconds now,
                 nanoseconds fade)
{
	motion_advance_figure(motion, scene, figure, now);
	const bool was_driven = player_drives(&figure->player);

	if (figure->player.driver != DRIVER_IDLE)
		player_idle(&figure->player, &figure->body, figure_pose(figure, scene), now, fade);
	array_for_each(take, &figure->player.idle)
		morphs_release(motion, scene, figure, take);
	if (player_drives(&figure->player))
		leave_to_clips(motion, scene, figure);
	else if (was_driven)
		mark_as_posed(figure, scene);
}

void motion_take_over(struct motion *motion, struct scene *scene, struct figure *figure,
                      nanoseconds now)
{
	motion_advance_figure(motion, scene, figure, now);
	if (player_drives(&figure->player))
		mark_as_posed(figure, scene);
	player_yield(&figure->player);
}
