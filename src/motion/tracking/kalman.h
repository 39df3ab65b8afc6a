/*
 * Smooths and predicts one moving vector, in metres. Three Kalman filters, for stillness, slow
 * motion and fast motion, vie to explain the samples (an interacting multiple model), so that
 * a still hand is steady and a punch is not late.
 */
#pragma once

#include "math/linear.h"

enum { MODE_STILL, MODE_SLOW, MODE_FAST, KALMAN_MODES };

/* With no new sample, the output is constant from this many seconds after the last. */
#define KALMAN_SETTLES 0.35f

/* The three axes share their variances. */
struct estimate {
	vec3s position, velocity;
	float position_variance, covariance, velocity_variance;
	float likelihood;
};

/* Only floats, so that it is saved as it is. */
struct kalman {
	struct estimate modes[KALMAN_MODES];
	float age;    /* of the last sample when it came, in seconds */
	vec3s usual;  /* its mean over the last few seconds */
	vec3s course; /* the velocity that is predicted until the next sample */

	/* What the output has yet to make up of the last correction, and in how many seconds. */
	vec3s owed, owed_velocity;
	float repayment;
};

struct sample {
	vec3s value;
	float noise;  /* its standard deviation on each axis */
	float recoil; /* how soon fast motion turns back to the usual value, in shares a second */
	vec3s push;   /* a velocity that it is expected to gain */
};

struct sample_timing {
	float interval; /* since the last sample was taken */
	float elapsed;  /* since the last sample came */
	float age;
};

/* Forgets the past. The output starts at `shown`, and glides to the sample. */
void kalman_restart(struct kalman *kalman, vec3s sample, vec3s shown);

void kalman_update(struct kalman *kalman, const struct sample *sample, struct sample_timing timing);

/* As estimated at the last sample. */
vec3s kalman_velocity(const struct kalman *kalman);

/* The output, some seconds after the last sample came. */
vec3s kalman_output(const struct kalman *kalman, float elapsed);
