/* Time is a signed 64-bit count of nanoseconds, exact for centuries. */
#pragma once

#include <math.h>
#include <stdint.h>

typedef int64_t nanoseconds;

#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

static inline nanoseconds from_seconds(double seconds)
{
	return llround(seconds * SECOND);
}

static inline double to_seconds(nanoseconds time)
{
	return (double)time / SECOND;
}

/* A scene's clock stops after about a century, so that sums of times cannot overflow. */
#define END_OF_TIME (INT64_MAX / 3)

static inline nanoseconds scaled_time(nanoseconds time, double factor)
{
	return factor == 1 ? time : llround(fmin(factor * (double)time, (double)END_OF_TIME));
}

static inline nanoseconds time_after(nanoseconds time, nanoseconds wait)
{
	return wait < END_OF_TIME - time ? time + wait : END_OF_TIME;
}
