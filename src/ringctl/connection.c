#include "ringctl/connection.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "base/limit.h"
#include "base/log.h"
#include "base/spool.h"
#include "protocol/socket_address.h"

#define RETRY_DELAY (200 * MILLISECOND)

static volatile sig_atomic_t was_interrupted, current_fd = -1;

static void on_interrupt(int number)
{
	const int saved_errno = errno;
	was_interrupted = true;
	shutdown(current_fd, SHUT_WR);
	errno = saved_errno;
}

/* SA_RESETHAND lets a second signal end the program as usual. */
void connection_catch_interrupts(void)
{
	const struct sigaction action = {.sa_handler = on_interrupt,
	                                 .sa_flags = SA_RESTART | SA_RESETHAND};
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
}

bool interrupted(void)
{
	return was_interrupted;
}

nanoseconds clock_now(void)
{
	return 1000 * g_get_monotonic_time();
}

void sleep_until(nanoseconds moment)
{
	if (!was_interrupted)
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
		                &(struct timespec){(time_t)(moment / SECOND), (long)(moment % SECOND)},
		                NULL);
}

/* The default path is chosen once, because it may later lead to another daemon. */
bool connection_open(struct connection *connection, struct error *error)
{
	struct sockaddr_un address;

	connection->path = connection->path ?: address_for_client();
	connection->wire = wire_create(LIMIT_STORED_BYTES, INT_MAX);
	if (!address_from_path(connection->path, &address, error))
		return false;
	current_fd = connection->fd = address_connect(&address);
	return connection->fd >= 0 ||
	       fail(error, ERROR_SYSTEM, "cannot connect to %s: %s; %s", connection->path,
	            g_strerror(errno),
	            errno == EACCES ? "join the group ringside, and log in again"
	                            : "start ringside, or name its socket with --socket");
}

static void disconnect(struct connection *connection)
{
	current_fd = -1;
	if (connection->fd >= 0)
		close(connection->fd);
	g_clear_pointer(&connection->wire, wire_destroy);
}

void connection_finish(struct connection *connection)
{
	disconnect(connection);
	message_finish(&connection->received);
	g_free(connection->path);
}

bool connection_reopen(struct connection *connection, nanoseconds timeout, struct error *error)
{
	const nanoseconds start = clock_now();

	log_warning("ringctl: the daemon has gone; waiting for it at %s", connection->path);
	do {
		disconnect(connection);
		sleep_until(clock_now() + RETRY_DELAY);
	} while (!connection_open(connection, error) && !was_interrupted &&
	         clock_now() - start < timeout);
	return connection->fd >= 0 && !was_interrupted;
}

static bool send_all(int fd, const uint8_t *data, size_t size)
{
	ssize_t sent = 0;
	for (size_t offset = 0; offset < size && sent >= 0; offset += MAX(sent, 0))
		sent = send(fd, data + offset, size - offset, MSG_NOSIGNAL);
	return sent >= 0;
}

void connection_send(struct connection *connection, json_object *request, GBytes *payload)
{
	g_autoptr(GByteArray) line = g_byte_array_new();

	message_append_line(line, &(struct message){request, payload});
	if (!send_all(connection->fd, line->data, line->len) || !payload)
		return;
	spool_for_each_slice(slice, payload)
		if (!send_all(connection->fd, slice.data, slice.size))
			return;
}

bool connection_receive(struct connection *connection, struct error *error)
{
	enum wire_result result;

	message_finish(&connection->received);
	while ((result = wire_next(connection->wire, &connection->received, error)) == WIRE_NOTHING)
		if (wire_fill(connection->wire, connection->fd) <= 0)
			return fail(error, ERROR_SYSTEM, "the daemon closed the connection");
	return result == WIRE_MESSAGE;
}

bool connection_ask(struct connection *connection, json_object *request, GBytes *payload,
                    struct error *error)
{
	json_put_integer(request, "id", 1);
	connection_send(connection, request, payload);
	if (!connection_receive(connection, error))
		return false;
	json_object_object_del(connection->received.json, "id");
	return true;
}

bool connection_check_reply(const struct connection *connection, struct error *error)
{
	json_object *reply = connection->received.json;
	return json_flag(reply, "ok") || fail(error, ERROR_BAD_REQUEST, "%s",
	                                      json_string(json_member(reply, "error"), "message"));
}
