/* Runs slow work on a thread pool, off the thread that draws, and reports back on the event
 * loop. */
#pragma once

#include <event2/event.h>

#include "base/error.h"

/* The caller owns it, and keeps it until `done`. `run` runs on a worker, and `done` on the loop. */
struct work {
	void (*run)(void *data);
	void (*done)(void *data);
	void *data;
};

struct workers;

/* Returns NULL on failure. */
struct workers *workers_create(struct event_base *loop, struct error *error);

/* Waits for the running work to end, and calls no `done`. */
void workers_destroy(struct workers *workers);

/* Starts the work at once, so that one client's slow file holds up no other client's. */
void workers_submit(struct workers *workers, struct work *work);
