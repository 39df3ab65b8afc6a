#include "motion/tracking/sample_clock.h"

#define USUAL_PERIOD (1.0f / 30)
#define SHORTEST_INTERVAL 1e-3f
#define OLDEST 0.1f

/* A stamp this many seconds from the expected one is from another clock, or is not in seconds. */
#define CLOCK_JUMP 0.5

/* No frame is reordered by more seconds, so after such a wait an older stamp means a restart. */
#define LONGEST_REORDER 0.15f

bool sample_clock_update(struct sample_clock *sample_clock, double stamp, float elapsed,
                         struct sample_timing *timing)
{
	const double step = sample_clock->stamped ? stamp - sample_clock->stamp : NAN;
	const float period = sample_clock->period > 0 ? sample_clock->period : USUAL_PERIOD;
	if (step < 0 && step > -CLOCK_JUMP && elapsed < LONGEST_REORDER)
		return false;

	if (step > period / 3 && step < elapsed + CLOCK_JUMP) {
		/* The age decays, or it would accumulate between two clocks that drift apart. */
		const float age = sample_clock->age + elapsed - (float)step - 0.01f * elapsed;
		*timing = (struct sample_timing){(float)step, elapsed, glm_clamp(age, 0, OLDEST)};
	} else {
		/* Frames that arrive in a burst were not captured in one. */
		*timing = (struct sample_timing){fmaxf(elapsed, period / 2), elapsed};
	}
	timing->interval = fmaxf(timing->interval, SHORTEST_INTERVAL);
	*sample_clock = (struct sample_clock){glm_lerp(period, fminf(elapsed, 0.2f), 0.1f), timing->age,
	                                      !isnan(stamp), isnan(stamp) ? 0 : stamp};
	return true;
}
