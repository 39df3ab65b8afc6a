/* Connects ringctl to the daemon's Unix socket, reconnects to it, and handles interrupts. */
#pragma once

#include "base/nanoseconds.h"
#include "protocol/wire.h"

/* Start it with an `fd` of -1, and the socket's path or NULL for the default. It owns them all. */
struct connection {
	char *path;
	int fd;
	struct wire *wire;
	struct message received; /* The last message, which lasts until the next is received. */
};

bool connection_open(struct connection *connection, struct error *error);
void connection_finish(struct connection *connection);

/* Logs that the daemon has gone and retries until a new one answers, for commands that outlive a
 * daemon. Returns false if it is interrupted, or if `timeout` runs out. */
bool connection_reopen(struct connection *connection, nanoseconds timeout, struct error *error);

/* A failure to send shows when receiving, after any reason that the daemon gave. */
void connection_send(struct connection *connection, json_object *request, GBytes *payload);

/* Waits for the next message. Returns false once the daemon hangs up. */
bool connection_receive(struct connection *connection, struct error *error);

/* Sends a request and receives its reply. It adds an id, so that even a pose is answered. */
bool connection_ask(struct connection *connection, json_object *request, GBytes *payload,
                    struct error *error);

/* Returns false, with the daemon's message in `error`, if the last message was a refusal. */
bool connection_check_reply(const struct connection *connection, struct error *error);

/* After this call, SIGINT and SIGTERM only make interrupted() true and shut down the sending half
 * of the connection, so that a command can finish its file. */
void connection_catch_interrupts(void);
bool interrupted(void);

/* These read the monotonic clock, and sleep on it. An interrupt cuts the sleep short. */
nanoseconds clock_now(void);
void sleep_until(nanoseconds moment);
