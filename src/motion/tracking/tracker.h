/* One person, followed through a tracker's frames. The state changes only when a frame comes;
 * between frames, the gesture is a function of the time. */
#pragma once

#include "base/nanoseconds.h"
#include "motion/tracking/depth_from_2d.h"
#include "motion/tracking/image_scale.h"
#include "motion/tracking/pose_solver.h"
#include "motion/tracking/sample_clock.h"

/* With no new frame, the gesture is constant from this long after the last. */
#define TRACKER_SETTLES (1200 * MILLISECOND)

struct tracker_frame {
	struct keypoints points;
	struct keypoints picture; /* beside points that have depth; else it has seen nothing */
	double stamp;             /* on the sender's clock, or NAN */
	bool exact;               /* it is not to be smoothed */
	bool timeless;            /* the clock has stood since the last, so it stands by itself */
};

/* One span, or the person's travel. Only floats, so that it is saved as it is. */
struct bone_filter {
	struct kalman kalman;
	float unseen;        /* seconds from its last sample to the last frame */
	float trust, length; /* at that sample */
};

/* Start it zeroed. It owns nothing. */
struct tracker {
	nanoseconds time; /* when the last frame came */
	bool begun;
	bool located; /* the frames say where the person is */
	struct sample_clock sample_clock;
	vec3s centre; /* of the last frame's picture, or else of its points */
	float noise;  /* the variance that the spans' lengths show, in m² */

	struct image_scale image_scale;
	struct depth depth;
	struct bone_filter bone_vectors[BONE_VECTOR_COUNT], travel;
	struct twists twists; /* at the last frame */
};

/* Of several people in a frame, the one to follow. `tracker` may be NULL. */
int tracker_choose(const struct tracker *tracker, const struct keypoints *people, int count);

/* The frame must show a person. Returns the seconds since the last was taken, or 0 if this one is
 * older and has been dropped. */
float tracker_update(struct tracker *tracker, const struct tracker_frame *frame, nanoseconds now);

/* Seconds since the last frame, for as long as they make a difference. */
float tracker_elapsed(const struct tracker *tracker, nanoseconds now);

struct humanoid_pose tracker_humanoid_pose(const struct tracker *tracker, nanoseconds now);
