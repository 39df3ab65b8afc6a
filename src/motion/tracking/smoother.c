#include "motion/tracking/smoother.h"

#include <float.h>

/* Fitted to boxing at 15 and 30 Hz, the same at a fifth of the speed, single reaches and frozen
 * poses, with the display at any phase to the samples. */
static const struct mode {
	float agitation;               /* the power of the random acceleration, in m²/s³ */
	float inertia;                 /* seconds for which a velocity lasts */
	float repayment;               /* seconds in which the output makes up a correction */
	float changes[SMOOTHER_MODES]; /* into each other mode, a second */
} modes[SMOOTHER_MODES] = {
	[MODE_STILL] = {3e-4f, 0.05f, 0.07f, {0, 0.9f, 0.16f}},
	[MODE_SLOW] = {1.5f, 0.09f, 0.046f, {0.05f, 0, 4.2f}},
	[MODE_FAST] = {12.5f, 0.056f, 0.046f, {0, 4.2f, 0}},
};

#define AT_ONCE 0.38f /* the share of a correction that is not put off */
#define GLIDE_SECONDS 0.35f

/* Limbs seldom keep their speed until the next sample, so only a share of it is predicted. The lead
 * makes up for what is put off. */
#define COASTING 0.58f
#define LEAD_SECONDS 0.014f

#define USUAL_SECONDS 4

/* In metres. What has gone farther from its usual value has more likely left it for good. */
#define FARTHEST_RECOIL 0.25f

/* Past this, a prediction is taken back, so that a feed which stops leaves its last pose. */
#define HORIZON 0.1f

void smoother_restart(struct smoother *smoother, vec3s sample, vec3s shown)
{
	*smoother = (struct smoother){
		.usual = sample, .owed = glms_vec3_sub(shown, sample), .repayment = GLIDE_SECONDS};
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

/* Returns the logarithm of the sample's likelihood. */
static float correct(struct estimate *estimate, vec3s sample, float noise)
{
	const vec3s surprise = glms_vec3_sub(sample, estimate->position);
	const float variance = fabsf(estimate->position_variance) + noise * noise;
	const float misfit = glms_vec3_norm2(surprise) / (2 * variance);

	estimate->position =
		vec3_step(estimate->position, surprise, estimate->position_variance / variance);
	estimate->velocity = vec3_step(estimate->velocity, surprise, estimate->covariance / variance);
	estimate->velocity_variance -= estimate->covariance * estimate->covariance / variance;
	estimate->covariance *= noise * noise / variance;
	estimate->position_variance *= noise * noise / variance;
	return -misfit - 1.5f * logf(variance);
}

/* What all the modes make of it together. */
static struct estimate consensus(const struct smoother *smoother)
{
	struct estimate sum = {0};
	for (const struct estimate *mode = smoother->modes; mode < smoother->modes + SMOOTHER_MODES;
	     mode++) {
		sum.position = vec3_step(sum.position, mode->position, mode->likelihood);
		sum.velocity = vec3_step(sum.velocity, mode->velocity, mode->likelihood);
	}
	return sum;
}

vec3s smoother_velocity(const struct smoother *smoother)
{
	return consensus(smoother).velocity;
}

static vec3s prediction(const struct smoother *smoother, float elapsed)
{
	const struct estimate last = consensus(smoother);
	const float since = smoother->age + elapsed;
	const float daring = 1 - glm_smoothstep(HORIZON, SMOOTHER_SETTLES, since);

	return vec3_step(vec3_step(last.position, last.velocity, daring * LEAD_SECONDS),
	                 smoother->course, daring * since);
}

/* What is owed dies away along a cubic, which begins and ends without a kink. */
vec3s smoother_output(const struct smoother *smoother, float elapsed)
{
	const float left = elapsed < smoother->repayment ? 1 - elapsed / smoother->repayment : 0;
	const vec3s owed =
		vec3_step(glms_vec3_scale(smoother->owed, 3 - 2 * left), smoother->owed_velocity, elapsed);
	return vec3_step(prediction(smoother, elapsed), owed, left * left);
}

static vec3s output_velocity(const struct smoother *smoother, float elapsed)
{
	const float moment = 1e-3f;
	return glms_vec3_divs(glms_vec3_sub(smoother_output(smoother, elapsed + moment),
	                                    smoother_output(smoother, elapsed)),
	                      moment);
}

static void filter(struct smoother *smoother, vec3s sample, float noise, float interval)
{
	struct estimate next[SMOOTHER_MODES];
	float fits[SMOOTHER_MODES], best = -INFINITY, total = 0;

	for (int mode = 0; mode < SMOOTHER_MODES; mode++) {
		next[mode] = enter(smoother->modes, mode, interval);
		predict(&next[mode], &modes[mode], interval);
		fits[mode] = correct(&next[mode], sample, noise);
		best = fmaxf(best, fits[mode]);
	}

	/* Against the best, so that a leap which no mode foresaw still tells them apart. */
	for (int mode = 0; mode < SMOOTHER_MODES; mode++) {
		next[mode].likelihood *= expf(fits[mode] - best);
		total += next[mode].likelihood;
	}
	for (int mode = 0; mode < SMOOTHER_MODES; mode++) {
		smoother->modes[mode] = next[mode];
		smoother->modes[mode].likelihood = fmaxf(next[mode].likelihood / total, 1e-9f);
	}
}

static void set_course(struct smoother *smoother, const struct sample *sample, float interval)
{
	const struct estimate last = consensus(smoother);

	smoother->usual =
		glms_vec3_lerp(smoother->usual, last.position, follow_share(interval, USUAL_SECONDS));

	const vec3s back = glms_vec3_sub(smoother->usual, last.position);
	const float believed = FARTHEST_RECOIL / fmaxf(glms_vec3_norm(back), FARTHEST_RECOIL);
	smoother->course =
		vec3_step(vec3_step(sample->push, last.velocity, COASTING), back,
	              believed * believed * sample->recoil * smoother->modes[MODE_FAST].likelihood);
}

/* All at once a correction would be a jerk, and all put off it would be lag. The output keeps its
 * velocity, or the jerk would grow with the time from a sample to the next frame on the display. */
static void put_off(struct smoother *smoother, const struct smoother *before, float elapsed)
{
	const float glide_left = before->repayment - elapsed;
	float repayment = 0;

	for (int mode = 0; mode < SMOOTHER_MODES; mode++)
		repayment += smoother->modes[mode].likelihood * modes[mode].repayment;

	smoother->repayment = 0;
	smoother->owed_velocity =
		glms_vec3_sub(output_velocity(before, elapsed), output_velocity(smoother, 0));
	smoother->owed =
		glms_vec3_scale(glms_vec3_sub(smoother_output(before, elapsed), prediction(smoother, 0)),
	                    glide_left > modes[MODE_STILL].repayment ? 1 : 1 - AT_ONCE);
	smoother->repayment = fmaxf(repayment, glide_left);
}

void smoother_update(struct smoother *smoother, const struct sample *sample,
                     struct sample_timing timing)
{
	const struct smoother before = *smoother;

	filter(smoother, sample->value, sample->noise, timing.interval);
	set_course(smoother, sample, timing.interval);
	smoother->age = timing.age;
	put_off(smoother, &before, timing.elapsed);
}
