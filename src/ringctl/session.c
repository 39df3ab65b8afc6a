#include "ringctl/session.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/limit.h"
#include "protocol/address.h"

enum { REPLY_LINE_LIMIT = 256 * MIB };

bool session_open(struct session *session, const char *path, struct error *error)
{
	g_autofree char *chosen = path ? g_strdup(path) : address_for_client();
	struct sockaddr_un address;

	*session = (struct session){.fd = -1, .wire = wire_create(REPLY_LINE_LIMIT)};
	if (!address_from_path(chosen, &address, error))
		return false;
	session->fd = address_connect(&address);
	return session->fd >= 0 ||
	       fail(error, ERROR_SYSTEM, "cannot connect to %s: %s; %s", chosen, g_strerror(errno),
	            errno == EACCES ? "join the group ringside, and log in again"
	                            : "start ringside, or name its socket with --socket");
}

void session_close(struct session *session)
{
	if (session->fd >= 0)
		close(session->fd);
	wire_destroy(session->wire);
}

static bool hung_up(struct error *error)
{
	return fail(error, ERROR_SYSTEM, "the daemon closed the connection");
}

/* A failure shows when reading, after any reason that the daemon gave. */
static void send_all(int fd, const char *data, size_t size)
{
	for (ssize_t sent = 0; size > 0 && sent >= 0; data += MAX(sent, 0), size -= MAX(sent, 0))
		sent = send(fd, data, size, MSG_NOSIGNAL);
}

bool session_ask(struct session *session, const struct message *request, struct message *reply,
                 struct error *error)
{
	if (request->payload)
		json_put_integer(request->json, "bytes", (int64_t)g_bytes_get_size(request->payload));
	g_autofree char *line = g_strconcat(json_line(request->json), "\n", NULL);

	send_all(session->fd, line, strlen(line));
	if (request->payload)
		send_all(session->fd, g_bytes_get_data(request->payload, NULL),
		         g_bytes_get_size(request->payload));

	enum wire_result result;
	while ((result = wire_next(session->wire, reply, error)) == WIRE_NOTHING)
		if (wire_fill(session->wire, session->fd) <= 0)
			return hung_up(error);
	return result == WIRE_MESSAGE;
}

struct relay {
	int input; /* -1 once it has ended */
	char buffer[64 * 1024];
	size_t start, end;
};

static bool read_input(struct relay *relay, int socket_fd, struct error *error)
{
	const ssize_t length = read(relay->input, relay->buffer, sizeof(relay->buffer));
	if (length < 0)
		return fail(error, ERROR_SYSTEM, "cannot read the input: %s", g_strerror(errno));

	relay->start = 0;
	relay->end = (size_t)length;
	if (length == 0) {
		relay->input = -1;
		shutdown(socket_fd, SHUT_WR);
	}
	return true;
}

static bool hand_over_replies(struct wire *wire,
                              void (*on_reply)(const struct message *reply, void *data), void *data,
                              struct error *error)
{
	struct message reply;
	enum wire_result result;

	while ((result = wire_next(wire, &reply, error)) == WIRE_MESSAGE) {
		on_reply(&reply, data);
		message_finish(&reply);
	}
	message_finish(&reply);
	return result == WIRE_NOTHING;
}

/* Never blocked in a write, or a daemon waiting for its replies to be read would wait for ever. */
bool session_stream(struct session *session, int input,
                    void (*on_reply)(const struct message *reply, void *data), void *data,
                    struct error *error)
{
	struct relay relay = {.input = input};

	for (;;) {
		const size_t unsent = relay.end - relay.start;
		struct pollfd fds[] = {{session->fd, (short)(unsent ? POLLIN | POLLOUT : POLLIN), 0},
		                       {unsent ? -1 : relay.input, POLLIN, 0}};
		poll(fds, G_N_ELEMENTS(fds), -1);

		if (fds[0].revents & ~POLLOUT) {
			const ssize_t length = wire_fill(session->wire, session->fd);
			if (length <= 0)
				return (length == 0 && relay.input < 0) || hung_up(error);
			if (!hand_over_replies(session->wire, on_reply, data, error))
				return false;
		}
		if (fds[0].revents & POLLOUT) {
			const ssize_t sent =
				send(session->fd, relay.buffer + relay.start, unsent, MSG_NOSIGNAL | MSG_DONTWAIT);
			relay.start += MAX(sent, 0);
		}
		if (fds[1].revents && !read_input(&relay, session->fd, error))
			return false;
	}
}
