/* Keeps rolling statistics of frame time and request-to-display latency, for `status`. */
#pragma once

#include "base/nanoseconds.h"
#include "protocol/json.h"

enum { TIMED_FRAMES = 120 };

struct recent_times {
	nanoseconds times[TIMED_FRAMES];
	int64_t count;
};

/* A batch of requests, summed to give their mean arrival time. */
struct arrivals {
	nanoseconds first, sum_after_first;
	int count;
};

/* Start it zeroed. */
struct timings {
	struct recent_times drawing, latency;
	struct arrivals waiting, in_flight;
};

/* Notes that a request has changed the scene. */
void timings_note_request(struct timings *timings, nanoseconds now);

/* Assigns the waiting requests to the frame that now begins, if one is drawn. */
void timings_begin_frame(struct timings *timings);
void timings_note_drawing(struct timings *timings, nanoseconds duration);
void timings_note_shown(struct timings *timings, nanoseconds when);

/* `lead` is the output's, which is left out if it is 0. */
void timings_describe(const struct timings *timings, nanoseconds lead, json_object *object);
