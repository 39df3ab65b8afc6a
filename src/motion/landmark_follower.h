/* Drives a humanoid from a pose tracker's landmarks, with foot locking and a fade-in. */
#pragma once

#include "motion/tracking/foot_lock.h"
#include "motion/tracking/tracker.h"

/* Start it zeroed, except for `foot_lock.legs`. It owns no memory. */
struct follower {
	struct tracker tracker;

	/* `foot_lock` serves ANCHOR_LOWER_FOOT, and `joint_position` serves ANCHOR_JOINT. */
	bool anchored;
	struct foot_lock foot_lock;
	vec3s joint_position;
};

struct figure;

/* Adds a tracker frame, which must show a person, to the figure's follower. `pose` holds the local
 * transforms of its joints at `now`. */
void follower_update(struct figure *figure, const struct tracker_frame *frame,
                     const struct transform *pose, nanoseconds now);

/* Writes the pose at `now`, with the player's fade applied. */
void follower_pose(const struct figure *figure, struct humanoid_pose_space *space, nanoseconds now,
                   struct transform *pose);
