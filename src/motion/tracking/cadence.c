#include "motion/tracking/cadence.h"

#define USUAL_PERIOD (1.0f / 30)
#define SHORTEST_INTERVAL 1e-3f
#define OLDEST 0.1f

/* A stamp so far from what was expected is from another clock, or is not in seconds. */
#define LEAP 0.5

/* No frame is overtaken by more, so after such a wait an older stamp is from a new start. */
#define LONGEST_DETOUR 0.15f

bool cadence_take(struct cadence *cadence, double stamp, float elapsed,
                  struct sample_timing *timing)
{
	const double step = cadence->stamped ? stamp - cadence->stamp : NAN;
	const float period = cadence->period > 0 ? cadence->period : USUAL_PERIOD;
	if (step < 0 && step > -LEAP && elapsed < LONGEST_DETOUR)
		return false;

	if (step > period / 3 && step < elapsed + LEAP) {
		/* The age leaks away, or two clocks that drift apart would pile it up. */
		const float age = cadence->age + elapsed - (float)step - 0.01f * elapsed;
		*timing = (struct sample_timing){(float)step, elapsed, glm_clamp(age, 0, OLDEST)};
	} else {
		/* Frames that come in a bunch were not taken in one. */
		*timing = (struct sample_timing){fmaxf(elapsed, period / 2), elapsed};
	}
	timing->interval = fmaxf(timing->interval, SHORTEST_INTERVAL);
	*cadence = (struct cadence){glm_lerp(period, fminf(elapsed, 0.2f), 0.1f), timing->age,
	                            !isnan(stamp), isnan(stamp) ? 0 : stamp};
	return true;
}
