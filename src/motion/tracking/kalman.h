/* Smooths and predicts one moving vector, in metres, with an interacting multiple model (IMM)
 * Kalman filter. Its three modes, for stillness, slow motion and fast motion, are weighted by how
 * well they explain the samples, so that a still hand is steady and a punch is not late. */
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

struct kalman {
	struct estimate modes[KALMAN_MODES];
	float age;                /* The last sample's age on arrival, in seconds. */
	vec3s mean;               /* The mean position over the last few seconds. */
	vec3s predicted_velocity; /* The velocity that is predicted until the next sample. */

	/* The part of the last correction that is deferred, and the seconds in which it is applied. */
	vec3s deferred, deferred_velocity;
	float blend_time;
};

struct sample {
	vec3s value;
	float noise;  /* The value's standard deviation on each axis. */
	float recoil; /* The rate at which fast motion returns to the mean position, per second. */
	vec3s push;   /* A velocity that the value is expected to gain. */
};

struct sample_timing {
	float interval; /* The seconds since the last sample was taken. */
	float elapsed;  /* The seconds since the last sample arrived. */
	float age;
};

/* Resets the filter. The output starts at `shown`, and glides to the sample. */
void kalman_restart(struct kalman *kalman, vec3s sample, vec3s shown);

void kalman_update(struct kalman *kalman, const struct sample *sample, struct sample_timing timing);

/* Returns the velocity that was estimated at the last sample. */
vec3s kalman_velocity(const struct kalman *kalman);

/* Returns the output at `elapsed` seconds after the last sample arrived. */
vec3s kalman_output(const struct kalman *kalman, float elapsed);
