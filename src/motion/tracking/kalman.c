#include "motion/tracking/kalman.h"

#include <float.h>

/* These parameters were fitted to boxing at 15 and 30 Hz, the same at a fifth of the speed, single
 * reaches and frozen poses, with the display at any phase to the samples. */
static const struct mode {
	float process_noise;                  /* The power of the random acceleration, in m²/s³. */
	float inertia;                        /* The velocity's decay time in seconds. */
	float blend_time;                     /* The seconds over which a correction is applied. */
	float transition_rates[KALMAN_MODES]; /* The transition rate to each other mode, per second. */
} modes[KALMAN_MODES] = {
	[MODE_STILL] = {3e-4f, 0.05f, 0.07f, {0, 0.9f, 0.16f}},
	[MODE_SLOW] = {1.5f, 0.09f, 0.046f, {0.05f, 0, 4.2f}},
	[MODE_FAST] = {12.5f, 0.056f, 0.046f, {0, 4.2f, 0}},
};

#define AT_ONCE 0.38f /* The fraction of a correction that is not deferred. */
#define GLIDE_SECONDS 0.35f

/* Limbs seldom keep their speed until the next sample, so only a fraction of it is extrapolated.
 * The lead makes up for the lag of deferred corrections. */
#define COASTING 0.58f
#define LEAD_SECONDS 0.014f

#define MEAN_SECONDS 4

/* A vector that is more than this many metres from its mean is less likely to return to it. */
#define FARTHEST_RECOIL 0.25f

/* After this many seconds the prediction fades out, so a feed that stops leaves its last pose. */
#define HORIZON 0.1f

void kalman_restart(struct kalman *kalman, vec3s sample, vec3s shown)
{
	*kalman = (struct kalman){
		.mean = sample, .deferred = glms_vec3_sub(shown, sample), .blend_time = GLIDE_SECONDS};
	for (int mode = 0; mode < KALMAN_MODES; mode++)
		kalman->modes[mode] =
			(struct estimate){sample, .position_variance = 2e-4f, .velocity_variance = 0.01f,
		                      .likelihood = 1.0f / KALMAN_MODES};
}

/* Returns one estimate with the mean and the variances of the weighted mixture of all modes. */
static struct estimate merge(const struct estimate *all, const float *weights)
{
	struct estimate mean = {.likelihood = FLT_MIN};
	for (int mode = 0; mode < KALMAN_MODES; mode++)
		mean.likelihood += weights[mode];
	for (int mode = 0; mode < KALMAN_MODES; mode++) {
		const float share = weights[mode] / mean.likelihood;
		mean.position = vec3_step(mean.position, all[mode].position, share);
		mean.velocity = vec3_step(mean.velocity, all[mode].velocity, share);
	}
	for (int mode = 0; mode < KALMAN_MODES; mode++) {
		const struct estimate *one = &all[mode];
		const float share = weights[mode] / mean.likelihood;
		const vec3s apart = glms_vec3_sub(one->position, mean.position);
		const vec3s faster = glms_vec3_sub(one->velocity, mean.velocity);

		mean.position_variance += share * (one->position_variance + glms_vec3_norm2(apart) / 3);
		mean.covariance += share * (one->covariance + glms_vec3_dot(apart, faster) / 3);
		mean.velocity_variance += share * (one->velocity_variance + glms_vec3_norm2(faster) / 3);
	}
	return mean;
}

static float transition_probability(int from, int to, float interval)
{
	float rate = 0;
	for (int mode = 0; mode < KALMAN_MODES; mode++)
		rate += modes[from].transition_rates[mode];

	const float stays = expf(-rate * interval);
	return from == to ? stays : (1 - stays) * modes[from].transition_rates[to] / rate;
}

/* Returns a mode's prior by IMM mixing, since the motion may have entered it from any other. */
static struct estimate mix_modes(const struct estimate *all, int to, float interval)
{
	float weights[KALMAN_MODES];
	for (int from = 0; from < KALMAN_MODES; from++)
		weights[from] = all[from].likelihood * transition_probability(from, to, interval);
	return merge(all, weights);
}

static void predict(struct estimate *estimate, const struct mode *mode, float interval)
{
	const float kept = expf(-interval / mode->inertia), coast = mode->inertia * (1 - kept);
	const float added_variance = mode->process_noise * interval;

	estimate->position = vec3_step(estimate->position, estimate->velocity, coast);
	estimate->velocity = glms_vec3_scale(estimate->velocity, kept);
	estimate->position_variance +=
		coast * (2 * estimate->covariance + coast * estimate->velocity_variance) +
		added_variance * interval * interval / 3;
	estimate->covariance = kept * (estimate->covariance + coast * estimate->velocity_variance) +
	                       added_variance * interval / 2;
	estimate->velocity_variance = kept * kept * estimate->velocity_variance + added_variance;
}

/* Does the measurement update, and returns the logarithm of the sample's likelihood. */
static float correct(struct estimate *estimate, vec3s sample, float noise)
{
	const vec3s innovation = glms_vec3_sub(sample, estimate->position);
	const float variance = fabsf(estimate->position_variance) + noise * noise;
	const float misfit = glms_vec3_norm2(innovation) / (2 * variance);

	estimate->position =
		vec3_step(estimate->position, innovation, estimate->position_variance / variance);
	estimate->velocity = vec3_step(estimate->velocity, innovation, estimate->covariance / variance);
	estimate->velocity_variance -= estimate->covariance * estimate->covariance / variance;
	estimate->covariance *= noise * noise / variance;
	estimate->position_variance *= noise * noise / variance;
	return -misfit - 1.5f * logf(variance);
}

/* Returns the modes' positions and velocities, averaged by likelihood. */
static struct estimate combined_estimate(const struct kalman *kalman)
{
	struct estimate sum = {0};
	for (const struct estimate *mode = kalman->modes; mode < kalman->modes + KALMAN_MODES; mode++) {
		sum.position = vec3_step(sum.position, mode->position, mode->likelihood);
		sum.velocity = vec3_step(sum.velocity, mode->velocity, mode->likelihood);
	}
	return sum;
}

vec3s kalman_velocity(const struct kalman *kalman)
{
	return combined_estimate(kalman).velocity;
}

static vec3s prediction(const struct kalman *kalman, float elapsed)
{
	const struct estimate last = combined_estimate(kalman);
	const float since = kalman->age + elapsed;
	const float confidence = 1 - glm_smoothstep(HORIZON, KALMAN_SETTLES, since);

	return vec3_step(vec3_step(last.position, last.velocity, confidence * LEAD_SECONDS),
	                 kalman->predicted_velocity, confidence * since);
}

/* The deferred correction decays along a cubic, which begins and ends without a kink. */
vec3s kalman_output(const struct kalman *kalman, float elapsed)
{
	const float left = elapsed < kalman->blend_time ? 1 - elapsed / kalman->blend_time : 0;
	const vec3s deferred = vec3_step(glms_vec3_scale(kalman->deferred, 3 - 2 * left),
	                                 kalman->deferred_velocity, elapsed);
	return vec3_step(prediction(kalman, elapsed), deferred, left * left);
}

static vec3s output_velocity(const struct kalman *kalman, float elapsed)
{
	const float moment = 1e-3f;
	return glms_vec3_divs(
		glms_vec3_sub(kalman_output(kalman, elapsed + moment), kalman_output(kalman, elapsed)),
		moment);
}

static void filter(struct kalman *kalman, vec3s sample, float noise, float interval)
{
	struct estimate next[KALMAN_MODES];
	float fits[KALMAN_MODES], best = -INFINITY, total = 0;

	for (int mode = 0; mode < KALMAN_MODES; mode++) {
		next[mode] = mix_modes(kalman->modes, mode, interval);
		predict(&next[mode], &modes[mode], interval);
		fits[mode] = correct(&next[mode], sample, noise);
		best = fmaxf(best, fits[mode]);
	}

	/* Likelihoods are relative to the best, so that an unforeseen jump does not underflow all. */
	for (int mode = 0; mode < KALMAN_MODES; mode++) {
		next[mode].likelihood *= expf(fits[mode] - best);
		total += next[mode].likelihood;
	}
	for (int mode = 0; mode < KALMAN_MODES; mode++) {
		kalman->modes[mode] = next[mode];
		kalman->modes[mode].likelihood = fmaxf(next[mode].likelihood / total, 1e-9f);
	}
}

static void set_predicted_velocity(struct kalman *kalman, const struct sample *sample,
                                   float interval)
{
	const struct estimate last = combined_estimate(kalman);

	kalman->mean =
		glms_vec3_lerp(kalman->mean, last.position, follow_share(interval, MEAN_SECONDS));

	const vec3s back = glms_vec3_sub(kalman->mean, last.position);
	const float believed = FARTHEST_RECOIL / fmaxf(glms_vec3_norm(back), FARTHEST_RECOIL);
	kalman->predicted_velocity =
		vec3_step(vec3_step(sample->push, last.velocity, COASTING), back,
	              believed * believed * sample->recoil * kalman->modes[MODE_FAST].likelihood);
}

/* Defers part of a correction: applying it all would jerk, and deferring it all would lag. The
 * output keeps its velocity, or the jerk would grow with the time from a sample to the next frame
 * on the display. */
static void defer_correction(struct kalman *kalman, const struct kalman *before, float elapsed)
{
	const float glide_left = before->blend_time - elapsed;
	float blend_time = 0;

	for (int mode = 0; mode < KALMAN_MODES; mode++)
		blend_time += kalman->modes[mode].likelihood * modes[mode].blend_time;

	kalman->blend_time = 0;
	kalman->deferred_velocity =
		glms_vec3_sub(output_velocity(before, elapsed), output_velocity(kalman, 0));
	kalman->deferred =
		glms_vec3_scale(glms_vec3_sub(kalman_output(before, elapsed), prediction(kalman, 0)),
	                    glide_left > modes[MODE_STILL].blend_time ? 1 : 1 - AT_ONCE);
	kalman->blend_time = fmaxf(blend_time, glide_left);
}

void kalman_update(struct kalman *kalman, const struct sample *sample, struct sample_timing timing)
{
	const struct kalman before = *kalman;

	filter(kalman, sample->value, sample->noise, timing.interval);
	set_predicted_velocity(kalman, sample, timing.interval);
	kalman->age = timing.age;
	defer_correction(kalman, &before, timing.elapsed);
}
