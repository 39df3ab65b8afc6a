/* Defines the event loop's priorities, and starts libevent timers with delays in nanoseconds. */
#pragma once

#include <event2/event.h>

#include "base/nanoseconds.h"

/* libevent gives a new event the middle priority; with two levels, that is the lower. */
enum { PRIORITY_FRAME, PRIORITY_USUAL, PRIORITY_COUNT };

/* A timer with no delay left fires on the loop's next turn, after the events that wait now. */
static inline void timer_start(struct event *timer, nanoseconds delay)
{
	const int64_t microseconds = delay > 0 ? (delay + 999) / 1000 : 0;
	evtimer_add(timer, &((struct timeval){(time_t)(microseconds / 1000000),
	                                      (suseconds_t)(microseconds % 1000000)}));
}
