/* Poses, eases and playing clips, remembered by name so that they outlive their scene: across a
 * rebuild, a crash, or in a recording. */
#pragma once

#include "motion/motion.h"

struct saved_node {
	char *name;
	unsigned posed;
	struct transform local;
	bool moves;
	struct node_tween tween;
	struct points trail;

	/* A robot's joint that has a value keeps that, and not the part of the transform that it sets.
	 */
	enum value_source value_source;
	double value;
};

/* Tells whether a pose of one body means the same on another. */
struct skeleton_key {
	uint32_t skeleton; /* a hash of the joints' names and parents */
	float scale;
	struct transform root; /* at rest */
};

struct transforms {
	struct transform *items;
	int count;
};

struct saved_figure {
	char *name;
	struct skeleton_key body;
	struct anchor anchor;

	enum driver driver;
	struct playback playback; /* with a take, which it owns, only if a client sent the file */
	nanoseconds since, fade;
	struct transforms fade_from;

	struct feed feed;
	struct follower *follower; /* these are owned, and may be NULL */
	struct sensors *sensors;

	/* To fade from if the idle clips change. Without a pose, that is a cut. */
	uint32_t idle;
	struct transforms pose;
};

/* It refers to no scene, so another thread may read it. */
struct saved_motion {
	ARRAY(struct saved_node) nodes;
	ARRAY(struct saved_figure) figures;
};

/* The scene must have been advanced to `now`. */
struct saved_motion motion_save(const struct motion *motion, const struct scene *scene,
                                nanoseconds now);

/* Into a scene that has just been built. What it no longer has is passed over. */
void motion_restore(struct motion *motion, struct scene *scene, const struct saved_motion *saved,
                    nanoseconds now);

void saved_motion_finish(struct saved_motion *saved);

/* The same for one figure that stays in its scene while its clips change. Recalling takes `player`,
 * which has only its idle clips, in place of the figure's own. */
struct saved_figure figure_save(const struct figure *figure, const struct scene *scene,
                                nanoseconds now);
void figure_restore_player(struct motion *motion, struct scene *scene, struct figure *figure,
                           struct player player, const struct saved_figure *saved, nanoseconds now);
void saved_figure_finish(struct saved_figure *saved);
