/* Runs the engine's ticks in real time, and publishes scene and display events to subscribers. */
#pragma once

#include <event2/event.h>

#include "engine/engine.h"
#include "protocol/json.h"

/* The caller owns it, and keeps it until it is unsubscribed. `write` borrows one whole line. */
struct subscriber {
	unsigned events; /* A mask of 1 << enum event_kind. */
	void (*write)(GBytes *line, void *data);
	void *data;
};

struct events;

/* Borrows the engine, and listens to it. From then on it skips the ticks that it has no time for.
 */
struct events *events_create(struct event_base *loop, struct engine *engine);
void events_destroy(struct events *events);

void events_subscribe(struct events *events, struct subscriber *subscriber);
void events_unsubscribe(struct events *events, struct subscriber *subscriber);

/* Takes ownership of `output`, which is that member of `status`. */
void events_publish_display(const struct events *events, json_object *output);

/* Starts the tick timer if it is needed. Call it after each request, which may start a motion. */
void events_update(struct events *events);
