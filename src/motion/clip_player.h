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
	double start;                    /* The start in seconds of clip time. */
	double speed;
	bool loop;
};

/* Start it zeroed. It owns its clip bindings. */
struct player {
	enum driver driver;
	ARRAY(struct clip_binding) idle;
	struct playback playback;
	nanoseconds since; /* The time at which the driver took over. */
	nanoseconds fade;
	ARRAY(struct transform) fade_from;
};

/* Scratch buffers for sampling. Start it zeroed. */
struct player_space {
	struct humanoid_pose_space retarget;
	ARRAY(struct transform) seam;
};

void player_finish(struct player *player);
void player_space_finish(struct player_space *space);

/* Each of these fades from `pose`, the body's pose at `now`. player_play() takes ownership of the
 * playback's clip binding, and player_lend() hands the joints to landmark tracking. */
void player_play(struct player *player, const struct body *body, const struct transform *pose,
                 struct playback playback, nanoseconds now, nanoseconds fade);
void player_idle(struct player *player, const struct body *body, const struct transform *pose,
                 nanoseconds now, nanoseconds fade);
void player_lend(struct player *player, const struct body *body, const struct transform *pose,
                 nanoseconds now, nanoseconds fade);

/* Hands the joints to pose requests. */
void player_yield(struct player *player);

/* Returns whether clips set the joints. */
bool player_drives(const struct player *player);

/* Returns whether the pose will change after `now` without another request. */
bool player_moving(const struct player *player, nanoseconds now);

/* Writes the pose at `now`, if clips drive it. Time must not run backwards. */
void player_advance(struct player *player, const struct body *body, nanoseconds now,
                    struct player_space *space, struct transform *pose);
