/* Listens on the Unix socket, and accepts the clients. */
#pragma once

#include "daemon/dispatcher.h"

struct server;

/* Listens on systemd's socket if there is one, or else at `path`, which is NULL for the default.
 * Only the dispatcher's loop is needed before it runs. Returns NULL on failure. */
struct server *server_create(struct dispatcher *dispatcher, const char *path, struct error *error);

/* Destroys the clients too. Call it only after the workers and the presenter have been destroyed.
 */
void server_destroy(struct server *server);
