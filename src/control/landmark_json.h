/* Parses landmarks from the many JSON shapes in which pose trackers send them. */
#pragma once

#include "base/limit.h"
#include "control/landmark_layouts.h"
#include "protocol/json.h"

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
