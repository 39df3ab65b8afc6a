/* Maps the landmark orders of MediaPipe, COCO, MoveNet and OpenPose to keypoints. */
#pragma once

#include "base/error.h"
#include "motion/tracking/keypoints.h"

#define NO_KEYPOINT (-1)

enum { MOST_LAYOUT_POINTS = 33 };

struct landmark_layout {
	const char *name;
	const struct layout_point {
		const char *name;
		int keypoint; /* It is NO_KEYPOINT if the point is not used. */
	} * points;
	int count;
	bool has_z, y_first;
};

/* Returns the layout of that name, or NULL. Errors here and below suggest the nearest name. */
const struct landmark_layout *layout_find(const char *name, struct error *error);

/* Returns a point's index, or -1. It accepts left_wrist, leftWrist, LEFT_WRIST and LWrist alike. */
int layout_find_point(const struct landmark_layout *layout, const char *name, struct error *error);
