/* Saves and restores poses, eases and playing clips. They are keyed by name so that they outlive
 * their scene: across a rebuild, a crash, or in a recording. */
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

/* The weight of a morph that a client has set, or that is easing or fading. */
struct saved_morph {
	char *name; /* Its full name, OWNER:MORPH, which is unique within the model. */
	struct morph_override override;
	float fade_from; /* Its weight when the figure's fade began. */
};

/* Tells whether a pose of one body means the same on another. */
struct skeleton_key {
	uint32_t skeleton; /* A hash of the joints' names and parents. Morphs are not in it. */
	float scale;
	struct transform root; /* The root joint's rest transform. */
};

struct saved_figure {
	char *name;
	struct skeleton_key body;
	struct anchor anchor;

	enum driver driver;
	/* It has a clip binding, and owns it, only if a client sent the file. */
	struct playback playback;
	nanoseconds since, fade;
	ARRAY(struct transform) fade_from; /* One transform for each joint. */
	ARRAY(struct saved_morph) morphs;

	/* A fade from format 1 or 2 has no names for its weights. After one unused number for each
	 * joint, these are the weights in the model's order. `fade_from` is then too long as well. */
	ARRAY(float) unnamed_weights;

	struct feed feed;
	struct follower *follower; /* This and `sensors` are owned, and may be NULL. */
	struct sensors *sensors;

	/* `idle` is a hash of the idle clips' names. If they change, the figure fades from `pose` and
	 * `weights`, or cuts if they do not fit it. */
	uint32_t idle;
	ARRAY(struct transform) pose;
	ARRAY(float) weights;
};

/* It refers to no scene, so another thread may read it. */
struct saved_motion {
	ARRAY(struct saved_node) nodes;
	ARRAY(struct saved_figure) figures;
};

/* The scene must have been advanced to `now`. */
struct saved_motion motion_save(const struct motion *motion, const struct scene *scene,
                                nanoseconds now);

/* Restores into a scene that has just been built. Names that the scene lacks are skipped. */
void motion_restore(struct motion *motion, struct scene *scene, const struct saved_motion *saved,
                    nanoseconds now);

void saved_motion_finish(struct saved_motion *saved);

/* These save and restore one figure that stays in its scene while its clips change. Restoring takes
 * ownership of `player`, which has only its idle clips, in place of the figure's own. */
struct saved_figure figure_save(const struct figure *figure, const struct scene *scene,
                                nanoseconds now);
void figure_restore_player(struct motion *motion, struct scene *scene, struct figure *figure,
                           struct player player, const struct saved_figure *saved, nanoseconds now);
void saved_figure_finish(struct saved_figure *saved);
