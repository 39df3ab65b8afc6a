/* One person, followed through a tracker's frames. The state changes only when a frame comes;
 * between frames, the gesture is a function of the time. */
#pragma once

#include "base/nanoseconds.h"
#include "motion/tracking/cadence.h"
#include "motion/tracking/depth.h"
#include "motion/tracking/solve.h"
#include "motion/tracking/view.h"

/* With no new frame, the gesture is constant from this long after the last. */
#define TRACKER_SETTLES (1200 * MILLISECOND)

struct tracker_frame {
	struct sighting points;
	struct sighting picture; /* beside points that have depth; else it has seen nothing */
	double stamp;            /* on the sender's clock, or NAN */
	bool exact;              /* it is not to be smoothed */
	bool timeless;           /* the clock has stood since the last, so it stands by itself */
};

/* One span, or the person's travel. Only floats, so that it is saved as it is. */
struct strand {
	struct smoother smoother;
	float unseen;        /* seconds from its last sample to the last frame */
	float trust, length; /* at that sample */
};

/* Start it zeroed. It owns nothing. */
struct tracker {
	nanoseconds time; /* when the last frame came */
	bool begun;
	bool located; /* the frames say where the person is */
	struct cadence cadence;
	vec3s centre; /* of the last frame's picture, or else of its points */
	float noise;  /* the variance that the spans' lengths show, in m² */

	struct view view;
	struct depth depth;
	struct strand spans[SPAN_COUNT], travel;
	struct twists twists; /* at the last frame */
};

/* Of several people in a frame, the one to follow. `tracker` may be NULL. */
int tracker_choose(const struct tracker *tracker, const struct sighting *people, int count);

/* The frame must show a person. Returns the seconds since the last was taken, or 0 if this one is
 * older and has been dropped. */
float tracker_update(struct tracker *tracker, const struct tracker_frame *frame, nanoseconds now);

/* Seconds since the last frame, for as long as they make a difference. */
float tracker_elapsed(const struct tracker *tracker, nanoseconds now);

struct gesture tracker_gesture(const struct tracker *tracker, nanoseconds now);
