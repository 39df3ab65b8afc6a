/* ringctl's end of the socket. */
#pragma once

#include "base/nanoseconds.h"
#include "protocol/wire.h"

struct connection {
	char *path;
	int fd;
	struct wire *wire;
};

/* With no path, at the default. Close it even after a failure. */
bool connection_open(struct connection *connection, const char *path, struct error *error);
void connection_close(struct connection *connection);

/* For commands that stream, which outlive a daemon: says so, and tries until there is a new one.
 * False if interrupted, or if `patience` runs out. */
bool connection_reopen(struct connection *connection, nanoseconds patience, struct error *error);

/* A failure to send shows when receiving, after any reason that the daemon gave. */
void connection_send(struct connection *connection, const struct message *request);

/* Waits for the next message, which the caller finishes. False once the daemon has hung up. */
bool connection_receive(struct connection *connection, struct message *message,
                        struct error *error);

/* Both of those, with an id so that even a pose is answered. */
bool connection_ask(struct connection *connection, const struct message *request,
                    struct message *reply, struct error *error);

/* False, with the daemon's message, if the reply is a refusal. */
bool reply_succeeded(json_object *reply, struct error *error);

/* From now on SIGINT and SIGTERM only set this flag, and hang up the sending half of the session,
 * so that a command can finish its file. */
void connection_catch_interrupts(void);
bool interrupted(void);

/* ringctl's own clock, and a sleep on it that an interrupt cuts short. */
nanoseconds clock_now(void);
void sleep_until(nanoseconds moment);
