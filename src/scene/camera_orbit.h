/* Gives an orbiting camera's angle as a function of time, continuous across changes of rate. */
#pragma once

#include <stdbool.h>

/* The angle is `phase + rate * seconds`, plus a cubic Hermite correction that dies away during an
 * ease. A zeroed orbit stands still. Angles are in degrees, and times in the scene's seconds. */
struct orbit {
	double rate, phase;
	double since, duration;
	double extra_angle, extra_rate; /* The correction has this value and slope at `since`. */
};

double orbit_angle(const struct orbit *orbit, double seconds);

/* Carries on from the angle reached, and gains or loses speed evenly for `over` seconds. */
void orbit_set_rate(struct orbit *orbit, double rate, double seconds, double over);

/* Eases a stopped orbit back to the angle zero, the short way, in `over` seconds. An orbit whose
 * rate is not zero is left alone. */
void orbit_rewind(struct orbit *orbit, double seconds, double over);

static inline bool orbit_is_moving(const struct orbit *orbit, double seconds)
{
	return orbit->rate != 0 || seconds < orbit->since + orbit->duration;
}
