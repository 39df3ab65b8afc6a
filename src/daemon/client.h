/* One connection. Its requests apply in order, even after it closes; whatever it does or fails to
 * do, it holds up only itself. */
#pragma once

#include "daemon/dispatcher.h"

struct client;

/* Takes the non-blocking descriptor. `ended` must destroy the client. */
struct client *client_create(struct event_base *loop, int fd, struct dispatcher *dispatcher,
                             void (*ended)(struct client *client, void *data), void *data);

/* From outside `ended`, only once the workers and the presenter have gone. */
void client_destroy(struct client *client);
