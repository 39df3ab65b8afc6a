/* Limits the time that a live engine spends on fixed-timestep ticks, with a token bucket. Otherwise
 * ticks that are slower than real time would pile up and starve the event loop.
 *
 * Time outside ticks earns credit, and a tick spends the CPU time that it takes. So ticks get at
 * most half of the loop, and a thread that was only descheduled loses none of them. */
#pragma once

#include "base/nanoseconds.h"

/* The most credit that can be saved, and so about the longest that ticks can hold up a request. */
#define TICK_BUDGET_BURST (50 * MILLISECOND)

struct host_clocks {
	nanoseconds now; /* The time on the clock that engine_set_time is given. */
	nanoseconds cpu; /* The CPU time that the calling thread has used. */
};

/* Start it zeroed. It sets no limit until `read_clocks` is set, which offline rendering never
 * does. */
struct tick_budget {
	struct host_clocks (*read_clocks)(void);
	struct host_clocks last;
	nanoseconds credit;
	nanoseconds cost; /* The CPU time that the last tick took. */
};

/* Adds the credit earned since the last tick. Call it before a run of ticks. */
void tick_budget_begin(struct tick_budget *budget);

/* Returns how many ticks to advance when `due` are left: 1 if the credit covers them all, more to
 * spread the credit evenly over them, and more than `due` if there is no credit. */
int64_t tick_budget_stride(const struct tick_budget *budget, int64_t due);

/* Deducts the CPU time of the tick that just ran. Call it after each tick. */
void tick_budget_charge(struct tick_budget *budget);
