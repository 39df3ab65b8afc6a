/* ringctl's end of the socket. */
#pragma once

#include "protocol/wire.h"

struct session {
	int fd;
	struct wire *wire;
};

/* With no path, at the default. Close it even after a failure. */
bool session_open(struct session *session, const char *path, struct error *error);
void session_close(struct session *session);

/* Sends a request and waits for its reply, which the caller finishes. */
bool session_ask(struct session *session, const struct message *request, struct message *reply,
                 struct error *error);

/* Passes on all that `input` holds, as it comes, and hands over each reply as it comes. It returns
 * when the daemon has applied the last request. */
bool session_stream(struct session *session, int input,
                    void (*on_reply)(const struct message *reply, void *data), void *data,
                    struct error *error);
