/* What a camera's picture says of a person's size and place, with nothing known of the camera. */
#pragma once

#include "motion/tracking/keypoints.h"

#define FARTHEST_TRAVEL 5 /* metres, on each axis */

/* Start it zeroed. Only floats, so that it is saved as it is. */
struct image_scale {
	float scale;  /* the picture's vertical units in a metre; 0 before the first frame */
	float aspect; /* a running estimate of width over height, for a stretched picture */
	float first_scale, first_x;
	float floor,
		hips;       /* the heights in the picture of the lower ankle and the hips, on the ground */
	float airborne; /* seconds */
};

/*
 * Each takes a frame, `interval` seconds after the last, and returns the person's travel in metres:
 * sideways, above the floor, and towards the camera.
 */

/* For a picture alone. It also brings the picture's spans to metres. */
vec3s image_scale_measure(struct image_scale *image_scale, const struct keypoints *picture,
                          struct bone_vectors *bone_vectors, float interval);

/* For a picture beside the same points in metres. False, with no travel, if they share too few. */
bool image_scale_compare(struct image_scale *image_scale, const struct keypoints *picture,
                         const struct keypoints *world, float interval, vec3s *travel);
