/* Parses landmarks from the many JSON shapes in which pose trackers send them, and maps the
 * landmark orders of MediaPipe, COCO, MoveNet and OpenPose to keypoints. */
#pragma once

#include "base/error.h"
#include "base/limit.h"
#include "motion/tracking/keypoints.h"
#include "protocol/json.h"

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

/* Returns the layout of that name, or NULL. The error suggests the nearest name. */
const struct landmark_layout *layout_find(const char *name, struct error *error);

/* Parts of a request, each with one person's points. */
struct people {
	json_object *items[LIMIT_PEOPLE];
	int count;
};

/* A point as it was sent. A missing number is NAN, but z defaults to 0 and the score to 1. */
struct sent_point {
	float x, y, z, score;
};

struct sent_points {
	struct sent_point items[MOST_LAYOUT_POINTS];
	bool have_z;
};

/* Adds the people in `value`: one person's points, a list of people, or a tracker's whole frame. */
bool people_gather(struct people *people, json_object *value, struct error *error);

bool points_read(struct sent_points *points, const struct landmark_layout *layout,
                 json_object *person, struct error *error);

/* Reads the points' scores from a separate list. */
bool points_read_scores(struct sent_points *points, const struct landmark_layout *layout,
                        json_object *scores, struct error *error);
