#include "scene/camera_orbit.h"

#include <math.h>

/* Returns the share of the ease that has passed, from 0 to 1. */
static double progress(const struct orbit *orbit, double seconds)
{
	return orbit->duration > 0 ? fmin(fmax((seconds - orbit->since) / orbit->duration, 0), 1) : 1;
}

double orbit_angle(const struct orbit *orbit, double seconds)
{
	const double t = progress(orbit, seconds);
	const double correction =
		(1 - t) * (1 - t) *
		(orbit->extra_angle * (1 + 2 * t) + orbit->extra_rate * orbit->duration * t);

	return remainder(orbit->phase + orbit->rate * seconds + correction, 360);
}

static double present_rate(const struct orbit *orbit, double seconds)
{
	const double t = progress(orbit, seconds);
	if (t == 1)
		return orbit->rate;
	return orbit->rate + (1 - t) * (orbit->extra_rate * (1 - 3 * t) -
	                                6 * t * orbit->extra_angle / orbit->duration);
}

void orbit_set_rate(struct orbit *orbit, double rate, double seconds, double over)
{
	if (rate == orbit->rate)
		return;

	const double extra_rate = present_rate(orbit, seconds) - rate;
	const double extra_angle = -extra_rate * over / 2;
	const double phase = orbit_angle(orbit, seconds) - extra_angle - rate * seconds;

	*orbit = (struct orbit){rate, remainder(phase, 360), seconds, over, extra_angle, extra_rate};
}

void orbit_rewind(struct orbit *orbit, double seconds, double over)
{
	if (orbit->rate == 0 && orbit->phase != 0)
		*orbit = (struct orbit){.since = seconds,
		                        .duration = over,
		                        .extra_angle = orbit_angle(orbit, seconds),
		                        .extra_rate = present_rate(orbit, seconds)};
}
