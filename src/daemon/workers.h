/* Runs slow work on a thread pool, off the thread that draws, and reports back on the event
 * loop. */
#pragma once

#include <event2/event.h>

#include "base/error.h"

typedef void work_step(void *data);

struct workers;

/* Returns NULL on failure. */
struct workers *workers_create(struct event_base *loop, struct error *error);

/* Waits for the submitted work to end, and calls no `done`. */
void workers_destroy(struct workers *workers);

/* Starts the work at once, so that one client's slow file holds up no other client's. `run`, which
 * may be NULL, runs on a worker, and then `done` runs on the loop. */
void workers_submit(struct workers *workers, work_step *run, work_step *done, void *data);
