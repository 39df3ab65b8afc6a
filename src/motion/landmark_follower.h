/* A humanoid that follows a person through a tracker's landmarks. */
#pragma once

#include "motion/anchor.h"
#include "motion/clip_player.h"
#include "motion/tracking/foot_lock.h"
#include "motion/tracking/tracker.h"

/* Start it zeroed, but for `legs`. It owns nothing. */
struct follower {
	struct tracker tracker;
	struct legs legs;

	/* What the figure's anchor holds, if it has one of that kind. */
	bool gripping;
	struct foot_lock foot_lock;
	vec3s joint_place;
};

/* The figure's part in a call. Poses are the local transforms of all its joints. */
struct follow_context {
	const struct body *body;
	const struct anchor *anchor;
	struct humanoid_pose_space *space;
};

/* The frame must show a person. `pose` is the figure's at `now`. */
void follower_update(struct follower *follower, const struct follow_context *context,
                     const struct tracker_frame *frame, const struct transform *pose,
                     nanoseconds now);

/* Writes the pose at `now`, faded in as the player says. Morph weights are left as they are. */
void follower_pose(const struct follower *follower, const struct follow_context *context,
                   const struct player *player, nanoseconds now, struct transform *pose);
