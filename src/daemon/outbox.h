/* Queues a client's unsent replies, in order. When they pile up, a worker spills them to the spool
 * (memory-mapped files), so that the client's requests can go on without taking memory. Only the
 * loop's thread calls these functions. */
#pragma once

#include <event2/buffer.h>
#include <glib.h>
#include <stdbool.h>

#include "daemon/workers.h"

struct outbox;

/* Borrows the workers. `spilled` is called on the loop whenever a spill has ended. */
struct outbox *outbox_create(struct workers *workers, void (*spilled)(void *data), void *data);

/* During a spill, call it only after the workers have been destroyed. */
void outbox_destroy(struct outbox *outbox);

/* Returns how many bytes are unsent. */
size_t outbox_size(const struct outbox *outbox);

/* During a spill a worker reads the outbox, so none of the functions below may be called. */
bool outbox_is_spilling(const struct outbox *outbox);

/* Returns whether there is room in memory for another reply. If not, it starts a spill, unless the
 * outbox has used up its share of the spool. */
bool outbox_make_room(struct outbox *outbox);

/* Returns the buffer that replies are appended to, which stays the outbox's. */
struct evbuffer *outbox_tail(struct outbox *outbox);

/* Writes what the descriptor takes at once. Returns how many bytes that was, or -1 with errno. */
int outbox_write(struct outbox *outbox, int fd);

void outbox_clear(struct outbox *outbox);
