/* Serves one socket connection with non-blocking I/O. Its requests apply in order, even after it
 * closes, and a slow or faulty client delays only itself. */
#pragma once

#include "daemon/dispatcher.h"

struct client;

/* Takes ownership of the non-blocking descriptor. `ended` must destroy the client. */
struct client *client_create(struct event_base *loop, int fd, struct dispatcher *dispatcher,
                             void (*ended)(struct client *client, void *data), void *data);

/* Outside `ended`, call it only after the workers and the presenter have been destroyed. */
void client_destroy(struct client *client);
