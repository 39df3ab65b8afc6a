/* Slow work, kept off the frame's thread. */
#pragma once

#include <event2/event.h>

#include "base/error.h"

/* The caller's, and it must last until `done`, which runs on the loop. */
struct work {
	void (*run)(void *data);
	void (*done)(void *data);
	void *data;
};

struct workers;

/* Returns NULL on failure. */
struct workers *workers_create(struct event_base *loop, struct error *error);

/* Waits for what is running, and calls no `done`. */
void workers_destroy(struct workers *workers);

/* It starts at once: one slow file holds up nobody else's. */
void workers_submit(struct workers *workers, struct work *work);
