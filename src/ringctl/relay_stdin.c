/* `ringctl stream` relays request lines from standard input to the daemon, and prints the replies.
 * It does not parse the requests, so it adds no lag of its own. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "ringctl/invocation.h"

struct relay {
	struct invocation *invocation;
	struct connection *daemon;

	char buffer[64 * 1024];
	size_t start, end;
	bool input_ended;
	bool mid_line; /* The daemon has the start of a line, but not yet its end. */
	bool skipping; /* The rest of a line is being dropped, since its start went to a lost daemon. */
};

static void skip_torn_line(struct relay *relay)
{
	const char *newline = memchr(relay->buffer + relay->start, '\n', relay->end - relay->start);
	relay->start = newline ? (size_t)(newline + 1 - relay->buffer) : relay->end;
	relay->skipping = !newline;
}

static bool read_input(struct relay *relay)
{
	const ssize_t length = read(STDIN_FILENO, relay->buffer, sizeof(relay->buffer));
	if (length < 0)
		return fail(relay->invocation->error, ERROR_SYSTEM, "cannot read the input: %s",
		            g_strerror(errno));

	relay->start = 0;
	relay->end = (size_t)length;
	relay->input_ended = length == 0;
	if (relay->input_ended)
		shutdown(relay->daemon->fd, SHUT_WR);
	if (relay->skipping)
		skip_torn_line(relay);
	return true;
}

/* A blocking send would deadlock with a daemon that waits for its replies to be read. */
static void send_some(struct relay *relay)
{
	const ssize_t sent = send(relay->daemon->fd, relay->buffer + relay->start,
	                          relay->end - relay->start, MSG_NOSIGNAL | MSG_DONTWAIT);
	if (sent > 0) {
		relay->start += sent;
		relay->mid_line = relay->buffer[relay->start - 1] != '\n';
	}
}

static void show_replies(struct relay *relay)
{
	struct message reply;
	struct error garbled;

	while (wire_next(relay->daemon->wire, &reply, &garbled) == WIRE_MESSAGE) {
		print_reply(relay->invocation, reply.json);
		if (relay->invocation->json && reply.payload)
			fwrite(g_bytes_get_data(reply.payload, NULL), 1, g_bytes_get_size(reply.payload),
			       stdout);
		message_finish(&reply);
	}
	message_finish(&reply);
	fflush(stdout);
}

/* Waits without limit while the input's writer is alive, and otherwise gives up at the timeout. */
static bool reconnect(struct relay *relay)
{
	struct pollfd input = {STDIN_FILENO, POLLIN, 0};
	const bool is_file = lseek(STDIN_FILENO, 0, SEEK_CUR) >= 0;

	if (relay->mid_line)
		skip_torn_line(relay);
	relay->mid_line = false;
	while (!connection_reopen(relay->daemon, RECONNECT_TIMEOUT, relay->invocation->error))
		if (is_file || (poll(&input, 1, 0) > 0 && input.revents & POLLHUP))
			return false;
	return true;
}

/* The daemon hangs up once it has applied the last request. */
static bool relay_all(struct relay *relay)
{
	for (;;) {
		const bool unsent = relay->start < relay->end;
		struct pollfd fds[] = {{relay->daemon->fd, (short)(unsent ? POLLIN | POLLOUT : POLLIN), 0},
		                       {unsent || relay->input_ended ? -1 : STDIN_FILENO, POLLIN, 0}};
		poll(fds, G_N_ELEMENTS(fds), -1);

		const ssize_t received =
			fds[0].revents & ~POLLOUT ? wire_fill(relay->daemon->wire, relay->daemon->fd) : 1;
		if (received <= 0 && relay->input_ended)
			return received == 0 ||
			       fail(relay->invocation->error, ERROR_SYSTEM, "the daemon closed the connection");
		if (received <= 0 && !reconnect(relay))
			return false;

		show_replies(relay);
		if (fds[0].revents & POLLOUT)
			send_some(relay);
		if (fds[1].revents && !read_input(relay))
			return false;
	}
}

bool run_stream(struct invocation *invocation)
{
	struct relay relay = {invocation, invocation->daemon};
	return connection_open(relay.daemon, invocation->error) && relay_all(&relay);
}
