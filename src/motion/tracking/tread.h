/* Feet on the floor. A planted foot keeps its place, the legs bend to suit, and the body goes where
 * its planted feet carry it. Lengths are in legs, as in a gesture. */
#pragma once

#include "motion/gesture.h"

/* A humanoid's, in its T-pose. */
struct legs {
	vec3s hips[SIDE_COUNT]; /* from the point between them */
	float thighs[SIDE_COUNT], shins[SIDE_COUNT];
};

struct foothold {
	float planted; /* 1 or 0 */
	float grip;    /* 1 while it is planted; then it lets go by degrees */
	vec3s place;   /* a height in it sinks to the floor */
	float heading;
	vec3s last; /* where the tracker had it in the last frame */
};

/* As of the last frame. Only floats, so that it is saved as it is. */
struct tread {
	struct foothold feet[SIDE_COUNT];
	vec3s stance;  /* from the right ankle to the left, as the tracker had them */
	vec3s pending; /* a shift of both places that is under way */
	vec3s lag;     /* of the body, behind where the feet would have it */
	float crouch;  /* how far the hips have lately been lowered */
};

struct legs legs_measure(const struct model *model, struct gesture_space *space);

/* Plants the lower foot of a gesture, at its place among `places`. */
void tread_begin(struct tread *tread, const struct legs *legs, const struct gesture *gesture,
                 const vec3s places[SIDE_COUNT]);

/* Lets some seconds pass. */
struct tread tread_after(const struct tread *tread, float seconds);

/* Decides which feet are planted, for a new frame that was taken `interval` seconds after the last.
 * If the gesture's hips are `located`, the feet are kept near them. */
void tread_step(struct tread *tread, const struct legs *legs, const struct gesture *gesture,
                bool located, float interval);

/* Where the point between the hips is, above the ankles' floor. */
vec3s tread_body(const struct tread *tread, const struct legs *legs, const struct gesture *gesture);

/* Leaves the body over a place where it was, to catch up by degrees. The planted legs take up the
 * difference, so that an error in one of them does not throw the whole body about. */
void tread_linger(struct tread *tread, const struct legs *legs, const struct gesture *gesture,
                  vec3s place);

/* Moves the hips and bends the legs, so that the planted feet are in their places. */
void tread_stand(const struct tread *tread, const struct legs *legs, struct gesture *gesture);

/* Tilts no foot by more than its height above the floor allows. */
void tread_level_feet(const struct legs *legs, struct gesture *gesture);
