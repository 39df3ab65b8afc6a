/* Estimates a person's scale and position from 2D keypoints, with an uncalibrated camera. */
#pragma once

#include "motion/tracking/keypoints.h"

#define FARTHEST_TRAVEL 5 /* In metres, on each axis. */

/* Start it zeroed. */
struct image_scale {
	float scale;  /* The picture's vertical units per metre, or 0 before the first frame. */
	float aspect; /* A running estimate of width over height, for a stretched picture. */
	float first_scale, first_x;
	float floor, hips; /* The picture's y of the lower ankle and of the hips, when on the ground. */
	float airborne;    /* The seconds for which the person has been in the air. */
};

/* Each function takes a frame, `interval` seconds after the last, and gives the person's travel in
 * metres: sideways, above the floor, and towards the camera. */

/* Measures from a picture alone. It also scales the picture's bone vectors to metres. */
vec3s image_scale_measure(struct image_scale *image_scale, const struct keypoints *picture,
                          struct bone_vectors *bones, float interval);

/* Fits a picture to the same points in metres. Returns false, with no travel, if too few match. */
bool image_scale_compare(struct image_scale *image_scale, const struct keypoints *picture,
                         const struct keypoints *world, float interval, vec3s *travel);
