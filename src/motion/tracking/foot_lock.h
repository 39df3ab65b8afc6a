/* Removes foot sliding by foot locking. A planted foot keeps its place, two-bone IK bends the legs
 * to suit, and the planted feet carry the body. Lengths are in leg lengths. */
#pragma once

#include "motion/humanoid_pose.h"

/* The measurements of a humanoid's legs in its T-pose. */
struct legs {
	vec3s hips[SIDE_COUNT]; /* Each hip's offset from the point between the hips. */
	float thighs[SIDE_COUNT], shins[SIDE_COUNT];
};

struct locked_foot {
	bool planted;
	float weight;   /* The lock's weight: 1 while planted, then fading to 0. */
	vec3s position; /* The locked position. Its height sinks to the floor. */
	float heading;
	vec3s tracked; /* Where the tracker had the foot in the last frame. */
};

/* The state at the last frame. Start it zeroed, except for `legs`. */
struct foot_lock {
	struct legs legs;
	struct locked_foot feet[SIDE_COUNT];
	vec3s stance;        /* The tracked vector from the right ankle to the left. */
	vec3s pending_shift; /* The shift that is still to be applied to both feet's places. */
	vec3s lag;           /* The body's offset from where the feet would put it. */
	float crouch;        /* How far the hips have lately been lowered. */
};

struct legs legs_measure(const struct model *model, struct humanoid_pose_space *space);

/* Resets the lock, and plants the pose's lower foot at its entry in `places`. */
void foot_lock_begin(struct foot_lock *lock, const struct humanoid_pose *pose,
                     const vec3s places[SIDE_COUNT]);

/* Returns the state as it is `seconds` later. */
struct foot_lock foot_lock_after(const struct foot_lock *lock, float seconds);

/* Decides which feet are planted, for a new frame that was taken `interval` seconds after the last.
 */
void foot_lock_step(struct foot_lock *lock, const struct humanoid_pose *pose, float interval);

/* Ends a new frame. If its hips are `located` and the body is too far from them, the feet begin to
 * shift towards them gradually. */
void foot_lock_locate(struct foot_lock *lock, const struct humanoid_pose *pose, bool located);

/* Slides the feet at once, as far as steps have carried the body too far from located hips. */
void foot_lock_tether(struct foot_lock *lock, const struct humanoid_pose *pose);

/* Returns the point between the hips. Its height is measured from a planted ankle's. */
vec3s foot_lock_body(const struct foot_lock *lock, const struct humanoid_pose *pose);

/* Leaves the body over `place`, from where it catches up gradually. The planted legs absorb the
 * difference, so that a tracking error in one of them does not jerk the whole body. */
void foot_lock_linger(struct foot_lock *lock, const struct humanoid_pose *pose, vec3s place);

/* Moves the hips and bends the legs, so that the planted feet are in their places. */
void foot_lock_stand(const struct foot_lock *lock, struct humanoid_pose *pose);

/* Limits each foot's tilt to what its height above the floor allows. */
void foot_lock_level_feet(const struct foot_lock *lock, struct humanoid_pose *pose);
