/* The listening socket and its clients. */
#pragma once

#include "daemon/dispatcher.h"

struct server;

/* On systemd's socket if there is one, else at `path`, or with NULL at the default. The host need
 * not be ready until the loop runs. Returns NULL on failure. */
struct server *server_create(struct event_base *loop, const char *path,
                             struct dispatcher *dispatcher, struct error *error);

/* Only once the workers and the presenter have gone. */
void server_destroy(struct server *server);
