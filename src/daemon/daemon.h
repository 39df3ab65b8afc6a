/* The daemon: one loop for the display, the clients and the signals. */
#pragma once

#include <event2/event.h>

#include "config/source.h"

/* A loop that can pace an output. Returns NULL on failure. */
struct event_base *daemon_create_loop(struct error *error);

/* Runs until SIGTERM or SIGINT. `socket_path` may be NULL. */
bool daemon_run(const struct source *source, const char *socket_path, struct error *error);
