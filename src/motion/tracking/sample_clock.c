#include "motion/tracking/sample_clock.h"

#define USUAL_PERIOD (1.0f / 30)
#define SHORTEST_INTERVAL 1e-3f
#define OLDEST 0.1f

/* A stamp so far from what was expected is from another clock, or is not in seconds. */
#define LEAP 0.5

/* No frame is overtaken by more, so after such a wait an older stamp is from a new start. */
#define LONGEST_DETOUR 0.15f

bool sample_clock_update(struct sample_clock *sample_clock, double stamp, float elapsed,
                         struct sample_timing *timing)
{
	const double step = sample_clock->stamped ? stamp - sample_clock->stamp : NAN;
	const float period = sample_clock->period > 0 ? sample_clock->period : USUAL_PERIOD;
	if (step < 0 && step > -LEAP && elapsed < LONGEST_DETOUR)
		return false;

	if (step > period / 3 && step < elapsed + LEAP) {
		/* The age leaks away, or two clocks that drift apart would pile it up. */
		const float age = sample_clock->age + elapsed - (float)step - 0.01f * elapsed;
		*timing = (struct sample_timing){(float)step, elapsed, glm_clamp(age, 0, OLDEST)};
	} else {
		/* Frames that come in a bunch were not taken in one. */
		*timing = (struct sample_timing){fmaxf(elapsed, period / 2), elapsed};
	}
	timing->interval = fmaxf(timing->interval, SHORTEST_INTERVAL);
	*sample_clock = (struct sample_clock){glm_lerp(period, fminf(elapsed, 0.2f), 0.1f), timing->age,
	                                      !isnan(stamp), isnan(stamp) ? 0 : stamp};
	return true;
}
