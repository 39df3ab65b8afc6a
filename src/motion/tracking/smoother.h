/*
 * Smooths and predicts one moving vector, in metres. Three Kalman filters, for stillness, slow
 * motion and fast motion, vie to explain the samples (an interacting multiple model), so that
 * a still hand is steady and a punch is not late.
 */
#pragma once

#include "math/linear.h"

enum { SMOOTHER_MODES = 3 };

/* With no new sample, the output is constant from this many seconds after the last. */
#define SMOOTHER_SETTLES 0.35f

/* The three axes share their variances. */
struct estimate {
	vec3s position, velocity;
	float position_variance, covariance, velocity_variance;
	float likelihood;
};

/* Only floats, so that it is saved as it is. */
struct smoother {
	struct estimate modes[SMOOTHER_MODES];
	float age; /* of the last sample when it came, in seconds */

	/* What the output has yet to make up of the last correction, and in how many seconds. */
	vec3s owed;
	float repayment;
};

struct sample_timing {
	float interval; /* since the last sample was taken */
	float elapsed;  /* since the last sample came */
	float age;
};

/* Forgets the past. The output starts at `shown`, and glides to the sample. */
void smoother_restart(struct smoother *smoother, vec3s sample, vec3s shown);

/* `noise` is the standard deviation of a sample on each axis. */
void smoother_update(struct smoother *smoother, vec3s sample, float noise,
                     struct sample_timing timing);

/* The output, some seconds after the last sample came. */
vec3s smoother_output(const struct smoother *smoother, float elapsed);
