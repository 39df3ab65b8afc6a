/* Describes when a performer's feet are planted, and how far a retargeted foot must be moved to
 * stay in its place. rig/foot_contacts.c measures it, and motion/foot_pinning.c applies it.
 *
 * A point of a foot is a sum of the body's lengths, each along an axis that the clip turns. Its
 * slip is therefore linear in those lengths, and one measurement of a clip serves every body. */
#pragma once

#include "scene/humanoid.h"

/* The lengths that lead from the origin to a heel or to a ball, in leg lengths. */
enum leg_span {
	SPAN_TRAVEL, /* The hips' travel is scaled to the leg, so this length is always 1. */
	SPAN_HIP,    /* The hip's offset along X from the point between the hips. */
	SPAN_THIGH,
	SPAN_SHIN,
	SPAN_HEEL,   /* The depth of the sole under the ankle. */
	SPAN_BALL_X, /* The ball's offset from the ankle, along the T-pose's axes. */
	SPAN_BALL_Y,
	SPAN_BALL_Z,
	SPAN_COUNT,
};

/* One foot at one moment. Lengths are in leg lengths. */
struct foot_contact {
	float weight; /* It is 1 while the foot is planted, and fades to 0 before and after. */
	float height; /* The sole's height above the floor, without the capture's noise. */
	vec2s slip[SPAN_COUNT]; /* How far the foot has slipped in X and Z, for a unit of each span. */
};

struct foot_contacts {
	struct foot_contact feet[SIDE_COUNT];
};
