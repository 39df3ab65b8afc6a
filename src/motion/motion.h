/* All that moves in a scene: time in, local transforms out. */
#pragma once

#include "motion/anchor.h"
#include "motion/mover.h"
#include "motion/player.h"
#include "motion/trail.h"

/* A subtree with a source of motion. Joint J is the node `node + 1 + J`. */
struct figure {
	int node;
	struct body body;
	const mat4s *rest_turns; /* the motion's; NULL until needed */
	struct player player;
	struct anchor anchor;
	nanoseconds smoothing; /* the ease of poses that give none */

	/* Notes on the pose request being applied. */
	struct {
		bool named, from_rest, in_world;
		unsigned root_parts;
	} request;
};

struct clip_ending {
	int figure; /* its node */
	nanoseconds time;
	char clip[LIMIT_NAME_BYTES + 1];
};

/* Start it zeroed. It belongs with one scene, which every call is given. */
struct motion {
	ARRAY(struct figure) figures;
	struct movers movers;
	ARRAY(struct trail) trails;
	ARRAY(struct clip_ending) endings; /* for the owner to read and clear */

	struct player_space space;
	ARRAY(struct transform) spare_pose;
	ARRAY(float) spare_weights;
	ARRAY(struct figure *) named_figures;
	GHashTable *rest_turns;
};

void figure_finish(struct figure *figure);
void motion_finish(struct motion *motion);

/* Makes a figure of the scene's newest node by adding its joints. Takes what `figure` owns. */
void motion_add_figure(struct motion *motion, struct scene *scene, struct figure figure);

/* The figure that a node is, or is a joint of; else NULL. */
struct figure *motion_figure_of(const struct motion *motion, const struct scene *scene, int node);

static inline int figure_joint_node(const struct figure *figure, int joint)
{
	return figure->node + 1 + joint;
}

static inline const struct joint *figure_joint_of(const struct figure *figure, int node)
{
	return &figure->body.model->joints.items[node - figure_joint_node(figure, 0)];
}

/* Whether a node holds a morph's weight, and so is no place that users should see. */
static inline bool motion_is_weight(const struct motion *motion, const struct scene *scene,
                                    int node)
{
	const struct figure *figure = motion_figure_of(motion, scene, node);
	return figure && figure->node != node && figure_joint_of(figure, node)->kind == JOINT_WEIGHT;
}

static inline int figure_joint_count(const struct figure *figure)
{
	return figure->body.model->joints.count;
}

static inline struct transform *figure_pose(const struct figure *figure, const struct scene *scene)
{
	return &scene->locals.items[figure_joint_node(figure, 0)];
}

/* Writes the local transforms at `now`, of everything or of one figure's joints. */
void motion_advance(struct motion *motion, struct scene *scene, nanoseconds now);
void motion_advance_figure(struct motion *motion, struct scene *scene, struct figure *figure,
                           nanoseconds now);

/* Whether anything will move after `now` by itself. */
bool motion_moving(const struct motion *motion, nanoseconds now);

/* Takes the playback's take. */
void motion_play(struct motion *motion, struct scene *scene, struct figure *figure,
                 struct playback playback, nanoseconds now, nanoseconds fade);
void motion_stop(struct motion *motion, struct scene *scene, struct figure *figure, nanoseconds now,
                 nanoseconds fade);

/* Freezes a figure where its clips have put it, for poses to carry on from. */
void motion_take_over(struct motion *motion, struct scene *scene, struct figure *figure,
                      nanoseconds now);
