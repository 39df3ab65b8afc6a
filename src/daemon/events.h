/* Runs the stage's ticks in real time, and tells subscribers what happens. */
#pragma once

#include "daemon/presenter.h"

/* The caller's, and it must last until it is removed. `write` borrows one whole line. */
struct subscriber {
	unsigned events; /* a mask of 1 << enum event_kind */
	void (*write)(GBytes *line, void *data);
	void *data;
};

struct events;

/* Borrows the stage and the presenter, and listens to both. From then on the stage skips the ticks
 * that it has no time for. */
struct events *events_create(struct event_base *loop, struct engine *engine,
                             struct presenter *presenter);
void events_destroy(struct events *events);

void events_subscribe(struct events *events, struct subscriber *subscriber);
void events_unsubscribe(struct events *events, struct subscriber *subscriber);

/* After each request, which may have set something in motion. */
void events_update(struct events *events);
