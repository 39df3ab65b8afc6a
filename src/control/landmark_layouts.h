/* The orders in which trackers list their points. */
#pragma once

#include "base/error.h"
#include "motion/tracking/keypoints.h"

#define NO_KEYPOINT (-1)

enum { MOST_LAYOUT_POINTS = 33 };

struct landmark_layout {
	const char *name;
	const struct layout_point {
		const char *name;
		int keypoint; /* or NO_KEYPOINT, for one that adds nothing */
	} * points;
	int count;
	bool has_z, y_first;
};

/* The errors suggest the nearest name. */
const struct landmark_layout *layout_find(const char *name, struct error *error);

/* As left_wrist, leftWrist, LEFT_WRIST or LWrist. Returns its index, or -1. */
int layout_find_point(const struct landmark_layout *layout, const char *name, struct error *error);
