/* Starts and runs the daemon: one libevent loop for the display, the clients and the signals. */
#pragma once

#include <event2/event.h>

#include "engine/engine.h"

/* Returns an event loop whose timers are precise enough to pace frames, or NULL on failure. */
struct event_base *daemon_create_loop(struct error *error);

/* Compiles the engine's shaders on a GL context of its own, so no output may exist. */
bool daemon_check_shaders(struct engine *engine, struct error *error);

/* Runs until SIGTERM or SIGINT. `socket_path` may be NULL. A config that cannot be loaded is a
 * failure, except in a service that has a screen to show the error on. */
bool daemon_run(const struct source *source, const char *socket_path, struct error *error);
