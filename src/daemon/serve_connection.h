/* Serves one socket connection with non-blocking I/O. Its requests apply in order, even after it
 * closes, and a slow or faulty client delays only itself. */
#pragma once

#include "daemon/dispatcher.h"

struct client;

/* Takes ownership of the non-blocking descriptor. The client is in the dispatcher's `clients` until
 * its connection has ended, when it destroys itself. */
void client_create(struct dispatcher *dispatcher, int fd);

/* Call it only after the workers and the presenter have been destroyed. */
void client_destroy(struct client *client);
