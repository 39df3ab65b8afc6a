/* Bounds the time that a live stage spends on ticks. Without a bound, ticks that take longer than
 * they last leave more ticks due than before, and the loop does nothing else.
 *
 * Time outside ticks earns credit, and a tick spends the CPU time that it takes. So ticks get at
 * most half of the loop, and a thread that was only descheduled loses none of them. */
#pragma once

#include "base/nanoseconds.h"

/* The most credit that can be saved, and so about the longest that ticks can hold up a request. */
#define TICK_BUDGET_BURST (50 * MILLISECOND)

struct host_clocks {
	nanoseconds now; /* on the clock that engine_set_time is given */
	nanoseconds cpu; /* that the calling thread has used */
};

/* Start it zeroed. It sets no bound until the host gives it `read_clocks`, which a host that
 * renders offline never does. */
struct tick_budget {
	struct host_clocks (*read_clocks)(void);
	struct host_clocks last;
	nanoseconds credit;
	nanoseconds cost; /* of the last tick */
};

/* Call it before a run of ticks. */
void tick_budget_begin(struct tick_budget *budget);

/* How far on the next tick to run is, when `due` are left: 1 if the credit covers them all, more to
 * spread it evenly over them, and more than `due` if there is none. */
int64_t tick_budget_stride(const struct tick_budget *budget, int64_t due);

/* Call it after each tick. */
void tick_budget_charge(struct tick_budget *budget);
