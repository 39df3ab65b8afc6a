/* Drives a humanoid from a pose tracker's landmarks, with foot locking and a fade-in. */
#pragma once

#include "motion/anchor.h"
#include "motion/clip_player.h"
#include "motion/tracking/foot_lock.h"
#include "motion/tracking/tracker.h"

/* Start it zeroed, except for `legs`. It owns no memory. */
struct follower {
	struct tracker tracker;
	struct legs legs;

	/* `foot_lock` serves ANCHOR_LOWER_FOOT, and `joint_position` serves ANCHOR_JOINT. */
	bool anchored;
	struct foot_lock foot_lock;
	vec3s joint_position;
};

/* What the calls below need from the figure. A pose is the local transforms of all its joints. */
struct follow_context {
	const struct body *body;
	const struct anchor *anchor;
	struct humanoid_pose_space *space;
};

/* Adds a tracker frame, which must show a person. `pose` is the figure's pose at `now`. */
void follower_update(struct follower *follower, const struct follow_context *context,
                     const struct tracker_frame *frame, const struct transform *pose,
                     nanoseconds now);

/* Writes the pose at `now`, with the player's fade applied. */
void follower_pose(const struct follower *follower, const struct follow_context *context,
                   const struct player *player, nanoseconds now, struct transform *pose);
