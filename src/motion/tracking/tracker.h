/* Follows one person through a pose tracker's frames, with a Kalman filter for each bone vector.
 * The state changes only when a frame arrives; in between, the pose is a function of the time. */
#pragma once

#include "base/nanoseconds.h"
#include "motion/tracking/depth_from_2d.h"
#include "motion/tracking/kalman.h"
#include "motion/tracking/person_scale_from_2d.h"
#include "motion/tracking/pose_solver.h"

/* With no new frame, the pose is constant from this long after the last. */
#define TRACKER_SETTLES (1200 * MILLISECOND)

struct tracker_frame {
	struct keypoints points;
	struct keypoints picture; /* The 2D points that go with 3D `points`. Otherwise none is seen. */
	double stamp;             /* The timestamp on the sender's clock, or NAN. */
	bool exact;               /* The frame is not to be smoothed. */
	bool timeless;            /* The clock has stood since the last frame, so no history applies. */
};

/* Estimates when frames were captured, from their timestamps and arrival times, in seconds. */
struct sample_clock {
	float period; /* The usual time between frames. */
	float age;    /* The last frame's latency beyond that of the fastest frames. */
	bool stamped;
	double stamp; /* The last frame's timestamp, on the sender's clock. */
};

/* Filters one bone vector, or the person's travel. */
struct bone_filter {
	struct kalman kalman;
	float unseen;             /* The seconds from its last sample to the last frame. */
	float confidence, length; /* Their values at that sample. */
};

/* Start it zeroed. It owns no memory. */
struct tracker {
	nanoseconds time; /* The time at which the last frame arrived. */
	bool begun;
	bool located; /* The frames say where the person is. */
	struct sample_clock sample_clock;
	vec3s centre; /* The centre of the last frame's picture, or else of its points. */
	float noise;  /* The measured variance of the bone vectors' lengths, in m². */

	struct image_scale image_scale;
	struct depth depth;
	struct bone_filter bone_vectors[BONE_VECTOR_COUNT], travel;
	struct twists twists; /* The twists at the last frame. */
};

/* What a tracker shows at one moment, in terms that suit any filter. Lengths are in metres. */
struct tracker_pose {
	vec3s bones[BONE_VECTOR_COUNT]; /* A bone that is not being followed is zero. */
	vec3s travel;
};

struct tracker_pose tracker_pose(const struct tracker *tracker, nanoseconds now);

/* Starts the filters of a tracker that has none running, at rest in `pose`. */
void tracker_start_from(struct tracker *tracker, const struct tracker_pose *pose);

/* Returns the index of the person to follow among several. `tracker` may be NULL. */
int tracker_choose(const struct tracker *tracker, const struct keypoints *people, int count);

/* Adds a frame, which must show a person. Returns the seconds since the last frame was captured, or
 * 0 if this one is older and has been dropped. */
float tracker_update(struct tracker *tracker, const struct tracker_frame *frame, nanoseconds now);

/* Returns the seconds since the last frame, capped at TRACKER_SETTLES. */
float tracker_elapsed(const struct tracker *tracker, nanoseconds now);

struct humanoid_pose tracker_humanoid_pose(const struct tracker *tracker, nanoseconds now);

/* Returns what the person's hands touch. `pose` is tracker_humanoid_pose()'s for the same time. */
struct hand_contacts tracker_hand_contacts(const struct tracker *tracker,
                                           const struct humanoid_pose *pose, nanoseconds now);
