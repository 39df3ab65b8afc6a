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

static inline nanoseconds scaled_time(nanoseconds time, double factor)
{
	return factor == 1 ? time : llround(factor * (double)time);
}
