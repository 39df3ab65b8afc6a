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
struct keypoints {
	vec3s points[KEYPOINT_COUNT];
	uint32_t seen; /* a bit for each */
	bool flat;     /* they are in a picture */

	/* Of a picture. */
	bool centred;   /* 0, 0 is its middle */
	bool in_shares; /* 1 is its height */
	bool stretched; /* 1 is also its width, whatever that is */
};

/* Likewise, with the trunk and the head first. Those that lie across the body point to its left. */
enum bone_vector {
	BONE_VECTOR_HIPS,
	BONE_VECTOR_SPINE, /* from between the hips to between the shoulders */
	BONE_VECTOR_SHOULDERS,
	BONE_VECTOR_EARS,
	BONE_VECTOR_FACE, /* from between the ears to the nose */
	BONE_VECTOR_UPPER_ARM,
	BONE_VECTOR_FOREARM,
	BONE_VECTOR_HAND,
	BONE_VECTOR_KNUCKLES, /* from the little finger to the index */
	BONE_VECTOR_THIGH,
	BONE_VECTOR_SHIN,
	BONE_VECTOR_FOOT, /* from heel to toe */
	BONE_VECTORS_A_SIDE = BONE_VECTOR_FOOT + 1 - BONE_VECTOR_UPPER_ARM,
	BONE_VECTOR_COUNT = BONE_VECTOR_UPPER_ARM + 2 * BONE_VECTORS_A_SIDE,
};

/* Radians by which the face of a level head points downwards. */
#define NOSE_DROOP 0.21f

/* A person as vectors from point to point. Unlike points, they owe nothing to where the person
 * stands, and one that is missing takes no other with it. */
struct bone_vectors {
	vec3s vectors[BONE_VECTOR_COUNT];
	uint32_t seen;
};

static inline int keypoint_on(enum side side, enum keypoint left)
{
	return left == KEYPOINT_NOSE ? KEYPOINT_NOSE : (int)(left + side * KEYPOINTS_A_SIDE);
}

static inline int bone_vector_on(enum side side, enum bone_vector left)
{
	return (int)(left + side * BONE_VECTORS_A_SIDE);
}

static inline enum bone_vector bone_vector_left(int bone_vector)
{
	return bone_vector <= BONE_VECTOR_FOOT ? bone_vector : bone_vector - BONE_VECTORS_A_SIDE;
}

static inline bool keypoints_has(const struct keypoints *keypoints, int keypoint)
{
	return keypoints->seen >> keypoint & 1;
}

static inline bool keypoints_has_both(const struct keypoints *keypoints, enum keypoint left)
{
	return keypoints_has(keypoints, left) && keypoints_has(keypoints, keypoint_on(RIGHT, left));
}

static inline bool bone_vectors_have(const struct bone_vectors *bone_vectors, int bone_vector)
{
	return bone_vectors->seen >> bone_vector & 1;
}

/* Between a left point and its twin. */
vec3s keypoints_middle(const struct keypoints *keypoints, enum keypoint left);

/* The mean of the points that were seen, and their mean distance from it. */
vec3s keypoints_centre(const struct keypoints *keypoints);
float keypoints_spread(const struct keypoints *keypoints);

/* Makes it the person's reflection. */
void keypoints_mirror(struct keypoints *keypoints);

struct bone_vectors keypoints_bone_vectors(const struct keypoints *keypoints);

/* An adult's, in metres. */
float bone_vector_usual_length(int bone_vector);

/* Whether it is long enough to judge a person's size by. */
static inline bool bone_vector_is_long(int bone_vector)
{
	return bone_vector_usual_length(bone_vector) > 0.22f;
}

/* Whether it shows enough of a body to follow. */
bool bone_vectors_show_a_person(const struct bone_vectors *bone_vectors);

void bone_vectors_scale(struct bone_vectors *bone_vectors, vec3s factors);
