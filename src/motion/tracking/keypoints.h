/* Holds one frame of a pose tracker's keypoints, and derives the bone vectors between them. */
#pragma once

#include <stdint.h>

#include "scene/humanoid.h"

/* The keypoints of the head and the left side. keypoint_on() gives those of the right side. */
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

/* The points use the figure's axes, with the camera at +Z, in any unit. 2D points have no z. */
struct keypoints {
	vec3s points[KEYPOINT_COUNT];
	uint32_t seen; /* One bit for each point that was seen. */
	bool flat;     /* The points are 2D, in a picture. */

	/* These flags apply only to 2D points. */
	bool centred;     /* The origin is the picture's centre. */
	bool unit_height; /* The picture's height is 1. */
	bool stretched;   /* The picture's width is also 1, whatever its aspect ratio. */
};

/* The bones of the trunk, the head and the left side. Those across the body point to its left. */
enum bone_vector {
	BONE_VECTOR_HIPS,
	BONE_VECTOR_SPINE, /* It runs from between the hips to between the shoulders. */
	BONE_VECTOR_SHOULDERS,
	BONE_VECTOR_EARS,
	BONE_VECTOR_FACE, /* It runs from between the ears to the nose. */
	BONE_VECTOR_UPPER_ARM,
	BONE_VECTOR_FOREARM,
	BONE_VECTOR_HAND,
	BONE_VECTOR_KNUCKLES, /* It runs from the little finger to the index finger. */
	BONE_VECTOR_THIGH,
	BONE_VECTOR_SHIN,
	BONE_VECTOR_FOOT, /* It runs from the heel to the toe. */
	BONE_VECTORS_A_SIDE = BONE_VECTOR_FOOT + 1 - BONE_VECTOR_UPPER_ARM,
	BONE_VECTOR_COUNT = BONE_VECTOR_UPPER_ARM + 2 * BONE_VECTORS_A_SIDE,
};

/* The angle in radians by which the face vector of a level head points downwards. */
#define NOSE_DROOP 0.21f

/* A person as vectors between keypoints. Unlike points, they do not depend on where the person
 * stands, and a missing one does not affect the others. */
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

static inline enum bone_vector bone_vector_left(int bone)
{
	return bone <= BONE_VECTOR_FOOT ? bone : bone - BONE_VECTORS_A_SIDE;
}

static inline bool keypoints_has(const struct keypoints *keypoints, int keypoint)
{
	return keypoints->seen >> keypoint & 1;
}

static inline bool keypoints_has_both(const struct keypoints *keypoints, enum keypoint left)
{
	return keypoints_has(keypoints, left) && keypoints_has(keypoints, keypoint_on(RIGHT, left));
}

static inline bool bone_vectors_have(const struct bone_vectors *bones, int bone)
{
	return bones->seen >> bone & 1;
}

/* Returns the midpoint of a left keypoint and the matching right one. */
vec3s keypoints_middle(const struct keypoints *keypoints, enum keypoint left);

/* These return the mean of the points that were seen, and their mean distance from it. */
vec3s keypoints_centre(const struct keypoints *keypoints);
float keypoints_spread(const struct keypoints *keypoints);

/* Mirrors the points, and swaps left with right. */
void keypoints_mirror(struct keypoints *keypoints);

struct bone_vectors keypoints_bone_vectors(const struct keypoints *keypoints);

/* Returns the bone's length in a typical adult, in metres. */
float bone_vector_usual_length(int bone);

/* Returns whether a bone is long enough to judge a person's size by. */
static inline bool bone_vector_is_long(int bone)
{
	return bone_vector_usual_length(bone) > 0.22f;
}

/* Returns whether enough of a body was seen to follow it. */
bool bone_vectors_show_a_person(const struct bone_vectors *bones);

void bone_vectors_scale(struct bone_vectors *bones, vec3s factors);
