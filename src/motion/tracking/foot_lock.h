/* Feet on the floor. A planted foot keeps its place, the legs bend to suit, and the body goes where
 * its planted feet carry it. Lengths are in legs, as in a gesture. */
#pragma once

#include "motion/humanoid_pose.h"

/* A humanoid's, in its T-pose. */
struct legs {
	vec3s hips[SIDE_COUNT]; /* from the point between them */
	float thighs[SIDE_COUNT], shins[SIDE_COUNT];
};

struct locked_foot {
	float planted; /* 1 or 0 */
	float grip;    /* 1 while it is planted; then it lets go by degrees */
	vec3s place;   /* a height in it sinks to the floor */
	float heading;
	vec3s last; /* where the tracker had it in the last frame */
};

/* As of the last frame. Only floats, so that it is saved as it is. */
struct foot_lock {
	struct locked_foot feet[SIDE_COUNT];
	vec3s stance;  /* from the right ankle to the left, as the tracker had them */
	vec3s pending; /* a shift of both places that is under way */
	vec3s lag;     /* of the body, behind where the feet would have it */
	float crouch;  /* how far the hips have lately been lowered */
};

struct legs legs_measure(const struct model *model, struct humanoid_pose_space *space);

/* Plants the lower foot of a gesture, at its place among `places`. */
void foot_lock_begin(struct foot_lock *foot_lock, const struct legs *legs,
                     const struct humanoid_pose *humanoid_pose, const vec3s places[SIDE_COUNT]);

/* Lets some seconds pass. */
struct foot_lock foot_lock_after(const struct foot_lock *foot_lock, float seconds);

/* Decides which feet are planted, for a new frame that was taken `interval` seconds after the last.
 * If the gesture's hips are `located`, the feet are kept near them. */
void foot_lock_step(struct foot_lock *foot_lock, const struct legs *legs,
                    const struct humanoid_pose *humanoid_pose, bool located, float interval);

/* Where the point between the hips is, above the ankles' floor. */
vec3s foot_lock_body(const struct foot_lock *foot_lock, const struct legs *legs,
                     const struct humanoid_pose *humanoid_pose);

/* Leaves the body over a place where it was, to catch up by degrees. The planted legs take up the
 * difference, so that an error in one of them does not throw the whole body about. */
void foot_lock_linger(struct foot_lock *foot_lock, const struct legs *legs,
                      const struct humanoid_pose *humanoid_pose, vec3s place);

/* Moves the hips and bends the legs, so that the planted feet are in their places. */
void foot_lock_stand(const struct foot_lock *foot_lock, const struct legs *legs,
                     struct humanoid_pose *humanoid_pose);

/* Tilts no foot by more than its height above the floor allows. */
void foot_lock_level_feet(const struct legs *legs, struct humanoid_pose *humanoid_pose);
