/* Who drives a figure's joints. A pose is a function of the time and of the stamped calls below,
 * never of how often it is asked for. */
#pragma once

#include "base/limit.h"
#include "base/nanoseconds.h"
#include "motion/body.h"

#define DEFAULT_FADE (300 * MILLISECOND)

enum driver {
	DRIVER_IDLE, /* the idle clips in turn; with none, the figure holds */
	DRIVER_CLIP,
	DRIVER_POSE,
	DRIVER_LANDMARKS,
};

struct playback {
	struct clip_binding binding;
	char name[LIMIT_NAME_BYTES + 1]; /* that the clip was asked for by */
	double start;                    /* on the clip's clock */
	double speed;
	bool loop;
};

/* Start it zeroed. It owns its takes. */
struct player {
	enum driver driver;
	ARRAY(struct clip_binding) idle;
	struct playback playback;
	nanoseconds since; /* when the driver took over */
	nanoseconds fade;
	ARRAY(struct transform) fade_from;
};

/* Start it zeroed. */
struct player_space {
	struct humanoid_pose_space retarget;
	ARRAY(struct transform) seam;
};

void player_finish(struct player *player);
void player_space_finish(struct player_space *space);

/* Each fades from `pose`, the body's pose at `now`. player_play takes the playback's take, and
 * player_lend leaves the joints to landmarks. */
void player_play(struct player *player, const struct body *body, const struct transform *pose,
                 struct playback playback, nanoseconds now, nanoseconds fade);
void player_idle(struct player *player, const struct body *body, const struct transform *pose,
                 nanoseconds now, nanoseconds fade);
void player_lend(struct player *player, const struct body *body, const struct transform *pose,
                 nanoseconds now, nanoseconds fade);

/* Leaves the joints to poses. */
void player_yield(struct player *player);

/* Whether clips set the joints. */
bool player_drives(const struct player *player);

/* Whether the pose will change after `now` by itself. */
bool player_moving(const struct player *player, nanoseconds now);

/* Writes the pose at `now`, if clips drive it. Time must not run backwards. */
void player_advance(struct player *player, const struct body *body, nanoseconds now,
                    struct player_space *space, struct transform *pose);
