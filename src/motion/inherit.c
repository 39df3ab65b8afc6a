#include "motion/inherit.h"

struct succession {
	struct motion *motion;
	struct scene *scene;
	const struct motion *old_motion;
	const struct scene *old_scene;
	nanoseconds now;
};

/* A joint's position belongs to one body: on another it would pull the skeleton apart. */
static unsigned lasting_parts(const struct succession *s, int node, int old_node)
{
	const struct figure *figure = motion_figure_of(s->motion, s->scene, node);
	const struct figure *old = motion_figure_of(s->old_motion, s->old_scene, old_node);
	const bool other_body =
		figure && old && figure->node != node && !body_same(&figure->body, &old->body);

	return s->old_scene->nodes.items[old_node].posed & (other_body ? ~PART_POSITION : PART_ALL);
}

static void inherit_node(const struct succession *s, int old_node)
{
	const struct node *old = &s->old_scene->nodes.items[old_node];
	if (!old->posed && old->mover == NO_INDEX)
		return;
	const int node = scene_find_node(s->scene, old->name);
	if (node == NO_NODE)
		return;

	const unsigned parts = lasting_parts(s, node, old_node);
	s->scene->nodes.items[node].posed = parts;
	if (old->mover != NO_INDEX)
		movers_inherit(&s->motion->movers, s->scene, node,
		               &s->old_motion->movers.all.items[old->mover], parts, s->now);
	else
		movers_send(&s->motion->movers, s->scene, node, &s->old_scene->locals.items[old_node],
		            parts, s->now, 0);
}

/* A new body starts afresh, but goes on with a clip if it can play it. */
static void inherit_driver(const struct succession *s, struct figure *figure,
                           const struct figure *old)
{
	struct playback playback = old->player.playback;
	struct error unplayable;

	if (old->player.driver == DRIVER_POSE)
		player_yield(&figure->player);
	else if (old->player.driver == DRIVER_CLIP &&
	         take_init(&playback.take, &figure->body, playback.take.model, playback.take.clip,
	                   &unplayable))
		player_play(&figure->player, &figure->body, figure_pose(figure, s->scene), playback,
		            old->player.since, 0);
}

static void inherit_figure(const struct succession *s, struct figure *figure)
{
	const int old_node = scene_find_node(s->old_scene, s->scene->nodes.items[figure->node].name);
	const struct figure *old =
		old_node == NO_NODE ? NULL : motion_figure_of(s->old_motion, s->old_scene, old_node);
	if (!old)
		return;
	if (!body_same(&figure->body, &old->body)) {
		inherit_driver(s, figure, old);
		return;
	}

	player_inherit(&figure->player, &old->player, &figure->body, figure_pose(old, s->old_scene),
	               s->now);
	if (figure->anchor.mode == old->anchor.mode && figure->anchor.joint == old->anchor.joint)
		figure->anchor = old->anchor;
}

void motion_inherit(struct motion *motion, struct scene *scene, const struct motion *old_motion,
                    const struct scene *old_scene, nanoseconds now)
{
	const struct succession s = {motion, scene, old_motion, old_scene, now};

	for (int old_node = 0; old_node < old_scene->nodes.count; old_node++)
		inherit_node(&s, old_node);
	array_for_each(figure, &motion->figures)
		inherit_figure(&s, figure);
}
