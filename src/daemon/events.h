/* Runs the engine's ticks in real time, and publishes scene and display events to subscribers. */
#pragma once

#include "daemon/presenter.h"

/* The caller owns it, and keeps it until it is unsubscribed. `write` borrows one whole line. */
struct subscriber {
	unsigned events; /* A mask of 1 << enum event_kind. */
	void (*write)(GBytes *line, void *data);
	void *data;
};

struct events;

/* Borrows the engine and the presenter, and listens to both. From then on the engine skips the
 * ticks that it has no time for. */
struct events *events_create(struct event_base *loop, struct engine *engine,
                             struct presenter *presenter);
void events_destroy(struct events *events);

void events_subscribe(struct events *events, struct subscriber *subscriber);
void events_unsubscribe(struct events *events, struct subscriber *subscriber);

/* Starts the tick timer if it is needed. Call it after each request, which may start a motion. */
void events_update(struct events *events);
