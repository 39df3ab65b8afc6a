/*
 * Gives depth to a person seen in a picture. A bone that looks short leans out of the picture by
 * the rest of its length, and it leans the way that bodies mostly bend. Nothing moves within the
 * picture, so the pose matches from the front.
 */
#pragma once

#include "motion/tracking/keypoints.h"

/* Start it zeroed. Only floats, so that it is saved as it is. */
struct depth {
	float growth[BONE_VECTOR_FOOT + 1]; /* by which this person's bones have shown to be longer */
	float side;                        /* that the body is turned to: from -1 for -X, to 1 for +X */
	float hips_aside;                  /* the sine of their turn that way */
	float steadied[BONE_VECTOR_COUNT]; /* the last depths */
};

/* The spans are the picture's, in metres. It is `interval` seconds since the last frame. */
void depth_guess(struct depth *depth, const struct keypoints *picture,
                 struct bone_vectors *bone_vectors, float interval);

/* A guess is shakier than the picture that it comes from, so this holds its depths back. */
void depth_steady(struct depth *depth, struct bone_vectors *bone_vectors, float interval);
