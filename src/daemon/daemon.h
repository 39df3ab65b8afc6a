/* The daemon: one loop for the display, the clients and the signals. */
#pragma once

#include "config/source.h"

/* Runs until SIGTERM or SIGINT. `socket_path` may be NULL. */
bool daemon_run(const struct source *source, const char *socket_path, struct error *error);
