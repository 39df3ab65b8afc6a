#include "motion/tracking/smoother.h"

#include <float.h>

/* Fitted to boxing at 15 and 30 Hz, the same at a fifth of the speed, and frozen poses. */
static const struct mode {
	float agitation;               /* the power of the random acceleration, in m²/s³ */
	float inertia;                 /* seconds for which a velocity lasts */
	float repayment;               /* seconds in which the output makes up a correction */
	float at_once;                 /* the share of it that is not put off */
	float changes[SMOOTHER_MODES]; /* into each other mode, a second */
} modes[SMOOTHER_MODES] = {
	{3e-4f, 0.05f, 0.1f, 0, {0, 0.6f, 0.07f}},
	{2, 0.055f, 0.05f, 0.6f, {0.15f, 0, 0.15f}},
	{38, 0.06f, 0.058f, 0.6f, {0, 0.3f, 0}},
};

#define GLIDE_SECONDS 0.35f

/* Past this, a prediction is taken back, so that a feed which stops leaves its last pose. */
#define HORIZON 0.1f

void smoother_restart(struct smoother *smoother, vec3s sample, vec3s shown)
{
	*smoother = (struct smoother){.owed = glms_vec3_sub(shown, sample), .repayment = GLIDE_SECONDS};
	for (int mode = 0; mode < SMOOTHER_MODES; mode++)
		smoother->modes[mode] =
			(struct estimate){sample, .position_variance = 2e-4f, .velocity_variance = 0.01f,
		                      .likelihood = 1.0f / SMOOTHER_MODES};
}

/* The one estimate that has the mean and the variances of all, given their weights. */
static struct estimate merge(const struct estimate *all, const float *weights)
{
	struct estimate mean = {.likelihood = FLT_MIN};
	for (int mode = 0; mode < SMOOTHER_MODES; mode++)
		mean.likelihood += weights[mode];
	for (int mode = 0; mode < SMOOTHER_MODES; mode++) {
		const float share = weights[mode] / mean.likelihood;
		mean.position = vec3_step(mean.position, all[mode].position, share);
		mean.velocity = vec3_step(mean.velocity, all[mode].velocity, share);
	}
	for (int mode = 0; mode < SMOOTHER_MODES; mode++) {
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

static float chance_of_change(int from, int to, float interval)
{
	float rate = 0;
	for (int mode = 0; mode < SMOOTHER_MODES; mode++)
		rate += modes[from].changes[mode];

	const float stays = expf(-rate * interval);
	return from == to ? stays : (1 - stays) * modes[from].changes[to] / rate;
}

/* Where one mode starts from, since the motion may have come into it from any other. */
static struct estimate enter(const struct estimate *all, int to, float interval)
{
	float weights[SMOOTHER_MODES];
	for (int from = 0; from < SMOOTHER_MODES; from++)
		weights[from] = all[from].likelihood * chance_of_change(from, to, interval);
	return merge(all, weights);
}

static void predict(struct estimate *estimate, const struct mode *mode, float interval)
{
	const float kept = expf(-interval / mode->inertia), coast = mode->inertia * (1 - kept);
	const float stirred = mode->agitation * interval;

	estimate->position = vec3_step(estimate->position, estimate->velocity, coast);
	estimate->velocity = glms_vec3_scale(estimate->velocity, kept);
	estimate->position_variance +=
		coast * (2 * estimate->covariance + coast * estimate->velocity_variance) +
		stirred * interval * interval / 3;
	estimate->covariance = kept * (estimate->covariance + coast * estimate->velocity_variance) +
	                       stirred * interval / 2;
	estimate->velocity_variance = kept * kept * estimate->velocity_variance + stirred;
}

static void correct(struct estimate *estimate, vec3s sample, float noise)
{
	const vec3s surprise = glms_vec3_sub(sample, estimate->position);
	const float variance = fabsf(estimate->position_variance) + noise * noise;
	const float misfit = fminf(glms_vec3_norm2(surprise) / (2 * variance), 50);

	estimate->position =
		vec3_step(estimate->position, surprise, estimate->position_variance / variance);
	estimate->velocity = vec3_step(estimate->velocity, surprise, estimate->covariance / variance);
	estimate->velocity_variance -= estimate->covariance * estimate->covariance / variance;
	estimate->covariance *= noise * noise / variance;
	estimate->position_variance *= noise * noise / variance;
	estimate->likelihood *= expf(-misfit) / (variance * sqrtf(variance));
}

static vec3s prediction(const struct smoother *smoother, float elapsed)
{
	const float since = smoother->age + elapsed;
	const float ahead = since * (1 - glm_smoothstep(HORIZON, SMOOTHER_SETTLES, since));
	vec3s sum = GLMS_VEC3_ZERO;

	for (const struct estimate *mode = smoother->modes; mode < smoother->modes + SMOOTHER_MODES;
	     mode++)
		sum = vec3_step(sum, vec3_step(mode->position, mode->velocity, ahead), mode->likelihood);
	return sum;
}

/* All at once a correction would be a jerk, and all put off it would be lag. */
static void put_off(struct smoother *smoother, vec3s shown)
{
	float at_once = 0;

	smoother->repayment = 0;
	for (int mode = 0; mode < SMOOTHER_MODES; mode++) {
		at_once += smoother->modes[mode].likelihood * modes[mode].at_once;
		smoother->repayment += smoother->modes[mode].likelihood * modes[mode].repayment;
	}
	smoother->owed = glms_vec3_scale(glms_vec3_sub(shown, prediction(smoother, 0)), 1 - at_once);
}

void smoother_update(struct smoother *smoother, vec3s sample, float noise,
                     struct sample_timing timing)
{
	const vec3s shown = smoother_output(smoother, timing.elapsed);
	const float glide_left = smoother->repayment - timing.elapsed;
	struct estimate next[SMOOTHER_MODES];
	float total = 0;

	for (int mode = 0; mode < SMOOTHER_MODES; mode++) {
		next[mode] = enter(smoother->modes, mode, timing.interval);
		predict(&next[mode], &modes[mode], timing.interval);
		correct(&next[mode], sample, noise);
		total += next[mode].likelihood;
	}
	for (int mode = 0; mode < SMOOTHER_MODES; mode++) {
		smoother->modes[mode] = next[mode];
		smoother->modes[mode].likelihood = fmaxf(next[mode].likelihood / total, 1e-9f);
	}
	smoother->age = timing.age;
	put_off(smoother, shown);

	if (glide_left > smoother->repayment) {
		smoother->owed = glms_vec3_sub(shown, prediction(smoother, 0));
		smoother->repayment = glide_left;
	}
}

vec3s smoother_output(const struct smoother *smoother, float elapsed)
{
	const float left = elapsed < smoother->repayment ? 1 - elapsed / smoother->repayment : 0;
	return vec3_step(prediction(smoother, elapsed), smoother->owed, left * left);
}
