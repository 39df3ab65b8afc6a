/* Connects ringctl to the daemon's Unix socket, reconnects to it, and handles interrupts. */
#pragma once

#include "base/nanoseconds.h"
#include "protocol/wire.h"

struct connection {
	char *path;
	int fd;
	struct wire *wire;
};

/* Connects to `path`, or with NULL to the default. Close the connection even after a failure. */
bool connection_open(struct connection *connection, const char *path, struct error *error);
void connection_close(struct connection *connection);

/* Logs that the daemon has gone and retries until a new one answers, for commands that outlive a
 * daemon. Returns false if it is interrupted, or if `timeout` runs out. */
bool connection_reopen(struct connection *connection, nanoseconds timeout, struct error *error);

/* A failure to send shows when receiving, after any reason that the daemon gave. */
void connection_send(struct connection *connection, const struct message *request);

/* Waits for the next message, which the caller finishes. Returns false once the daemon hangs up. */
bool connection_receive(struct connection *connection, struct message *message,
                        struct error *error);

/* Sends a request and waits for its reply. It adds an id, so that even a pose is answered. */
bool connection_ask(struct connection *connection, const struct message *request,
                    struct message *reply, struct error *error);

/* Returns false, with the daemon's message in `error`, if the reply is a refusal. */
bool reply_succeeded(json_object *reply, struct error *error);

/* After this call, SIGINT and SIGTERM only make interrupted() true and shut down the sending half
 * of the connection, so that a command can finish its file. */
void connection_catch_interrupts(void);
bool interrupted(void);

/* These read the monotonic clock, and sleep on it. An interrupt cuts the sleep short. */
nanoseconds clock_now(void);
void sleep_until(nanoseconds moment);
