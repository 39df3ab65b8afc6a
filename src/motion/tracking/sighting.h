/* One frame of a tracker: the points that it saw, and the bones between them. */
#pragma once

#include <stdint.h>

#include "scene/humanoid.h"

/* The head and the left side. keypoint_on gives the right side's. */
enum keypoint {
	KEYPOINT_NOSE,
	KEYPOINT_EAR,
	KEYPOINT_SHOULDER,
	KEYPOINT_ELBOW,
	KEYPOINT_WRIST,
	KEYPOINT_PINKY,
	KEYPOINT_INDEX,
	KEYPOINT_HIP,
	KEYPOINT_KNEE,
	KEYPOINT_ANKLE,
	KEYPOINT_HEEL,
	KEYPOINT_TOE,
	KEYPOINTS_A_SIDE = KEYPOINT_TOE,
	KEYPOINT_COUNT = 1 + 2 * KEYPOINTS_A_SIDE,
};

/* On the figure's axes, with the camera at +Z, in any unit. Points in a picture have no z. */
struct sighting {
	vec3s points[KEYPOINT_COUNT];
	uint32_t seen; /* a bit for each */
	bool flat;     /* they are in a picture */

	/* Of a picture. */
	bool centred;   /* 0, 0 is its middle */
	bool in_shares; /* 1 is its height */
	bool stretched; /* 1 is also its width, whatever that is */
};

/* Likewise, with the trunk and the head first. Those that lie across the body point to its left. */
enum span {
	SPAN_HIPS,
	SPAN_SPINE, /* from between the hips to between the shoulders */
	SPAN_SHOULDERS,
	SPAN_EARS,
	SPAN_FACE, /* from between the ears to the nose */
	SPAN_UPPER_ARM,
	SPAN_FOREARM,
	SPAN_HAND,
	SPAN_KNUCKLES, /* from the little finger to the index */
	SPAN_THIGH,
	SPAN_SHIN,
	SPAN_FOOT, /* from heel to toe */
	SPANS_A_SIDE = SPAN_FOOT + 1 - SPAN_UPPER_ARM,
	SPAN_COUNT = SPAN_UPPER_ARM + 2 * SPANS_A_SIDE,
};

/* Radians by which the face of a level head points downwards. */
#define NOSE_DROOP 0.21f

/* A person as vectors from point to point. Unlike points, they owe nothing to where the person
 * stands, and one that is missing takes no other with it. */
struct spans {
	vec3s vectors[SPAN_COUNT];
	uint32_t seen;
};

static inline int keypoint_on(enum side side, enum keypoint left)
{
	return left == KEYPOINT_NOSE ? KEYPOINT_NOSE : (int)(left + side * KEYPOINTS_A_SIDE);
}

static inline int span_on(enum side side, enum span left)
{
	return (int)(left + side * SPANS_A_SIDE);
}

static inline enum span span_left(int span)
{
	return span <= SPAN_FOOT ? span : span - SPANS_A_SIDE;
}

static inline bool sighting_has(const struct sighting *sighting, int keypoint)
{
	return sighting->seen >> keypoint & 1;
}

static inline bool sighting_has_both(const struct sighting *sighting, enum keypoint left)
{
	return sighting_has(sighting, left) && sighting_has(sighting, keypoint_on(RIGHT, left));
}

static inline bool spans_have(const struct spans *spans, int span)
{
	return spans->seen >> span & 1;
}

/* Between a left point and its twin. */
vec3s sighting_middle(const struct sighting *sighting, enum keypoint left);

/* The mean of the points that were seen, and their mean distance from it. */
vec3s sighting_centre(const struct sighting *sighting);
float sighting_spread(const struct sighting *sighting);

/* Makes it the person's reflection. */
void sighting_mirror(struct sighting *sighting);

struct spans sighting_spans(const struct sighting *sighting);

/* An adult's, in metres. */
float span_usual_length(int span);

/* Whether it is long enough to judge a person's size by. */
static inline bool span_is_long(int span)
{
	return span_usual_length(span) > 0.22f;
}

/* Whether it shows enough of a body to follow. */
bool spans_show_a_person(const struct spans *spans);

void spans_scale(struct spans *spans, vec3s factors);
