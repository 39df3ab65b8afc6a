/* A client's override of a morph's weight. Unlike a pose, it leaves the figure's clips playing, and
 * holds until a clip that animates the morph is started. */
#pragma once

#include "base/nanoseconds.h"
#include "math/transform.h"

/* A zeroed override leaves the weight alone. */
struct morph_override {
	bool posed; /* The weight stays at `target`. Otherwise clips have it once the ease has ended. */
	float target, from;
	nanoseconds since, duration; /* The duration is 0 if there is no ease. */
	bool under_way; /* The ease replaced a running one, so it does not start from rest. */
};

/* Writes the weight at `now` if it is overridden, and forgets an ease that has ended. */
void morph_override_apply(struct morph_override *override, float *weight, nanoseconds now);

/* Eases the weight to `target`, or sets it at once if `duration` is 0. */
void morph_override_send(struct morph_override *override, float *weight, float target,
                         nanoseconds now, nanoseconds duration);
