/* Runs all of a scene's animation: given a time, it writes local transforms and morph weights. */
#pragma once

#include "base/multimap.h"
#include "motion/anchor_joint.h"
#include "motion/clip_player.h"
#include "motion/landmark_follower.h"
#include "motion/node_tween.h"
#include "motion/scene_event.h"
#include "motion/tracking/imu_sensors.h"
#include "motion/trail.h"

/* Tracks whether poses or landmarks are still arriving for a figure. */
struct feed {
	bool begun;
	nanoseconds last;
	bool stale; /* Its state at the last advance. */
};

/* A client's override of a morph's weight. Unlike a pose, it leaves the figure's clips playing, and
 * holds until a clip that animates the morph is started. If zeroed, it leaves the weight alone. */
struct morph_override {
	bool posed; /* The weight stays at `target`. Otherwise clips have it once the ease has ended. */
	float target, from;
	nanoseconds since, duration; /* The duration is 0 if there is no ease. */
	bool under_way; /* The ease replaced a running one, so it does not start from rest. */
};

/* A subtree with a source of motion. Joint J is the node `node + 1 + J`. */
struct figure {
	int node;
	const char *name; /* It is borrowed from that node. */
	struct body body;
	struct player player;
	struct morph_override *overrides; /* Owned. There is one for each morph. */
	struct anchor anchor;
	struct follower *follower; /* Owned. It is non-NULL exactly while landmarks drive the figure. */
	struct sensors *sensors;   /* Owned. It is NULL until the first IMU reading. */
	struct feed feed;
	bool drawn_stale;

	/* The figure's settings follow. A time of 0 means never. */
	int variant;           /* An index into the model's material variants, or NO_VARIANT. */
	nanoseconds smoothing; /* The ease time for poses that give none. */
	bool exact_landmarks;
	nanoseconds timeout, stale_after;

	/* Scratch state for the pose request that is being applied. */
	struct {
		bool named, from_rest, in_world;
		bool has_odometry, has_joint_data;
		unsigned root_parts;
	} request;
};

/* Start it zeroed. It belongs with one scene, which every call is given. */
struct motion {
	ARRAY(struct figure) figures; /* The figures, in no order. */
	struct multimap players; /* Maps a clip's name to the figure nodes last told to `play` it. */
	struct node_tweens tweens;
	ARRAY(struct trail) trails;
	struct event_queue events;

	struct humanoid_pose_space space;
	ARRAY(struct transform) scratch_pose;
	ARRAY(struct figure *) named_figures;
	GHashTable *rest_rotations;
};

void figure_finish(struct figure *figure);
void motion_finish(struct motion *motion);

/* Makes a figure of the scene's newest node by adding its joints and weights. Takes what `figure`
 * owns. */
void motion_add_figure(struct motion *motion, struct scene *scene, struct figure figure);

/* Releases what a figure holds. Its nodes stay in the scene, for the caller to vacate. It
 * invalidates pointers to other figures. */
void motion_remove_figure(struct motion *motion, struct scene *scene, struct figure *figure,
                          nanoseconds now);

/* Returns the figure that a node is, or is a joint of, or else NULL. */
struct figure *motion_figure_of(const struct motion *motion, const struct scene *scene, int node);

/* Returns the figure that a node is a joint of, or else NULL. */
static inline struct figure *motion_figure_with_joint(const struct motion *motion,
                                                      const struct scene *scene, int node)
{
	struct figure *figure = motion_figure_of(motion, scene, node);
	return figure && figure->node != node ? figure : NULL;
}

static inline int figure_joint_node(const struct figure *figure, int joint)
{
	return figure->node + 1 + joint;
}

static inline int figure_joint_index(const struct figure *figure, int node)
{
	return node - figure->node - 1;
}

static inline const struct joint *figure_joint_of(const struct figure *figure, int node)
{
	return &figure->body.model->joints.items[figure_joint_index(figure, node)];
}

/* A figure that has never received data is stale from the start. */
static inline bool figure_is_stale(const struct figure *figure, nanoseconds now)
{
	return figure->stale_after &&
	       (!figure->feed.begun || now - figure->feed.last >= figure->stale_after);
}

static inline int figure_joint_count(const struct figure *figure)
{
	return figure->body.model->joints.count;
}

static inline struct transform *figure_pose(const struct figure *figure, const struct scene *scene)
{
	return &scene->locals.items[figure_joint_node(figure, 0)];
}

static inline int figure_morph_count(const struct figure *figure)
{
	return figure->body.model->morphs.count;
}

/* Returns the weight of each of the model's morphs, or NULL if it has none. */
static inline float *figure_weights(const struct figure *figure, const struct scene *scene)
{
	const int first = scene->nodes.items[figure->node].first_weight;
	return figure_morph_count(figure) ? &scene->weights.items[first] : NULL;
}

/* Returns the pose that a figure's joints are easing towards, in the motion's `scratch_pose`. */
struct transform *motion_target_pose(struct motion *motion, const struct scene *scene,
                                     const struct figure *figure);

/* These write the transforms and weights at `now`, for the whole scene or for one figure. */
void motion_advance(struct motion *motion, struct scene *scene, nanoseconds now);
void motion_advance_figure(struct motion *motion, struct scene *scene, struct figure *figure,
                           nanoseconds now);

/* Returns whether anything will move after `now` without another request. */
bool motion_moving(const struct motion *motion, nanoseconds now);

/* Starts a clip, and takes ownership of the playback's clip binding. */
void motion_play(struct motion *motion, struct scene *scene, struct figure *figure,
                 struct playback playback, nanoseconds now, nanoseconds fade);
void motion_stop(struct motion *motion, struct scene *scene, struct figure *figure, nanoseconds now,
                 nanoseconds fade);

/* Stops the poses and eases of a figure's joints, but not of its morphs, for clips to take over. */
void motion_leave_to_clips(struct motion *motion, struct scene *scene, const struct figure *figure);

/* Freezes a figure where its clips have put it, for poses to carry on from. */
void motion_take_over(struct motion *motion, struct scene *scene, struct figure *figure,
                      nanoseconds now);

/* Feeds a tracker frame to a humanoid that has been advanced to `now`. Returns whether the frame
 * shows a person; if it does, the figure follows the tracker from now on. */
bool motion_follow(struct motion *motion, struct scene *scene, struct figure *figure,
                   struct tracker_frame frame, nanoseconds now);

/* Writes the weight at `now` if it is overridden, and forgets an ease that has ended. */
void morph_override_apply(struct morph_override *override, float *weight, nanoseconds now);

/* Eases the weight to `target`, or sets it at once if `duration` is 0. */
void morph_override_send(struct morph_override *override, float *weight, float target,
                         nanoseconds now, nanoseconds duration);

/* Eases a morph to `weight` in the time `over`, or in the figure's smoothing time if that is < 0.
 */
void motion_set_morph(struct motion *motion, struct scene *scene, struct figure *figure, int morph,
                      float weight, nanoseconds now, nanoseconds over);

/* Notes that a client has sent data for a figure. */
void motion_feed(struct motion *motion, struct figure *figure, nanoseconds now);
