/* Lifts 2D keypoints to 3D by foreshortening. A bone that looks short leans out of the image plane
 * by the rest of its length, in the direction that bodies usually bend. Nothing moves within the
 * image plane, so the pose matches from the front. */
#pragma once

#include "motion/tracking/keypoints.h"

/* Start it zeroed. */
struct depth {
	float extra_length[BONE_VECTOR_FOOT + 1]; /* Each bone's learned extra length, as a fraction. */

	float facing;                      /* The side that the body faces: -1 for -X to 1 for +X. */
	float hips_sine;                   /* The sine of the hips' turn towards +X. */
	float smoothed[BONE_VECTOR_COUNT]; /* The last filtered depth of each bone. */
};

/* Adds depth to the picture's bone vectors, in metres. `interval` is the frame time in seconds, and
 * `smoothing_interval` the time by which the filter of the depths advances. */
void depth_guess(struct depth *depth, const struct keypoints *picture, struct bone_vectors *bones,
                 float interval, float smoothing_interval);
