/* The loop's priorities, and its timers in nanoseconds. */
#pragma once

#include <event2/event.h>

#include "base/nanoseconds.h"

/* New events get the middle one, which of two is the second. */
enum { PRIORITY_FRAME, PRIORITY_USUAL, PRIORITY_COUNT };

/* A delay that has already passed fires on the loop's next turn, after what is waiting now. */
static inline void timer_start(struct event *timer, nanoseconds delay)
{
	const int64_t microseconds = delay > 0 ? (delay + 999) / 1000 : 0;
	evtimer_add(timer, &((struct timeval){(time_t)(microseconds / 1000000),
	                                      (suseconds_t)(microseconds % 1000000)}));
}
