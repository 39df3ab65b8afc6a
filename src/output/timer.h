/* Reads the monotonic clock, starts libevent timers in nanoseconds, and ranks the loop's events. */
#pragma once

#include <event2/event.h>
#include <time.h>

#include "base/nanoseconds.h"

/* libevent gives a new event the middle priority; with two levels, that is the lower. */
enum { PRIORITY_FRAME, PRIORITY_USUAL, PRIORITY_COUNT };

static inline nanoseconds monotonic_now(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

/* A timer with no delay left fires on the loop's next turn, after the events that wait now. */
static inline void timer_start(struct event *timer, nanoseconds delay)
{
	const int64_t microseconds = delay > 0 ? (delay + 999) / 1000 : 0;
	evtimer_add(timer, &((struct timeval){(time_t)(microseconds / 1000000),
	                                      (suseconds_t)(microseconds % 1000000)}));
}

static inline void timer_start_if_idle(struct event *timer, nanoseconds delay)
{
	if (!evtimer_pending(timer, NULL))
		timer_start(timer, delay);
}
