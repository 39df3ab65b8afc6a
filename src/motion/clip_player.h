/* Plays and cross-fades a figure's animation clips, and records what drives its joints. A pose
 * depends on the time and on the timestamped calls below, never on how often it is sampled. */
#pragma once

#include "base/limit.h"
#include "base/nanoseconds.h"
#include "motion/body.h"

#define DEFAULT_FADE (300 * MILLISECOND)

enum driver {
	DRIVER_IDLE, /* The idle clips play in turn; with none, the figure keeps its pose. */
	DRIVER_CLIP,
	DRIVER_POSE,
	DRIVER_LANDMARKS,
};

struct playback {
	struct clip_binding binding;
	char name[LIMIT_NAME_BYTES + 1]; /* The name that the clip was requested by. */
	double speed;
	bool loop;

	/* It had this speed from `changed` after it began, when the clip's time was `start` seconds. */
	nanoseconds changed;
	double start;
	double lap; /* The sign of the number of times that it had looped by then. */
};

/* A moment in a clip. */
struct playhead {
	const struct clip_binding *binding;
	double seconds;
	double lap; /* It is 1 if a seam led into the clip's start, -1 if into its end, and else 0. */
	const struct clip_binding *before; /* The clip across that seam, or NULL if none is blended. */
};

/* All that a clip animates: a local transform for each joint, and a weight for each morph. */
struct body_pose {
	const struct body *body;
	struct transform *joints;
	float *weights;
};

/* Start it zeroed. It owns its clip bindings. */
struct player {
	enum driver driver;
	ARRAY(struct clip_binding) idle;
	struct playback playback;
	nanoseconds since; /* The time at which the driver took over. */
	nanoseconds fade;
	ARRAY(struct transform) fade_from;
	ARRAY(float) fade_from_weights;
};

void player_finish(struct player *player);

/* Both fade from `pose`, the body's pose at `now`. player_set_driver() is for the idle clips or for
 * landmarks. player_play() takes ownership of the playback's clip binding. */
void player_set_driver(struct player *player, enum driver driver, struct body_pose pose,
                       nanoseconds now, nanoseconds fade);
void player_play(struct player *player, struct body_pose pose, struct playback playback,
                 nanoseconds now, nanoseconds fade);

/* Changes the speed of the playback, which must have been advanced to `now`. Its pose and any fade
 * go on from where they are. */
void player_set_speed(struct player *player, double speed, nanoseconds now);

/* Returns where the clips are at `now`. They must drive the joints. */
struct playhead player_playhead(const struct player *player, nanoseconds now);

/* Hands the joints to pose requests. */
void player_use_poses(struct player *player);

/* Returns whether clips set the joints. */
bool player_drives(const struct player *player);

/* Returns whether the pose will change after `now` without another request. */
bool player_moving(const struct player *player, nanoseconds now);

/* Returns the eased fraction of the fade, from 0 to 1. The fade must not have ended. */
static inline float player_fade_progress(const struct player *player, nanoseconds now)
{
	return ease_in_out((float)(now - player->since) / (float)player->fade);
}

/* Writes the pose at `now`, if clips drive it. Time must not run backwards. */
void player_advance(struct player *player, nanoseconds now, struct humanoid_pose_space *space,
                    struct body_pose pose);
