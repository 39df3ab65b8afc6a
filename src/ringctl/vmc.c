/* `ringctl vmc` receives the VMC (Virtual Motion Capture) protocol over UDP and sends it on as
 * `retarget` requests, so that the daemon need not be on the network. */
#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "ringctl/tools.h"
#include "ringctl/vmc_source.h"

#define DEFAULT_PORT 39539

/* A frame is a burst of datagrams with no mark at its end. */
#define END_OF_BURST MILLISECOND
#define LONGEST_BURST (8 * MILLISECOND)

struct bridge {
	const char *figure;
	int udp;
	struct connection connection;
	struct vmc_source source;
	struct error refusal; /* The last refusal, kept so that a lasting one is logged only once. */
};

static void log_address(int udp)
{
	struct sockaddr_storage address;
	socklen_t size = sizeof(address);
	char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";

	getsockname(udp, (struct sockaddr *)&address, &size);
	getnameinfo((struct sockaddr *)&address, size, host, sizeof(host), port, sizeof(port),
	            NI_NUMERICHOST | NI_NUMERICSERV);
	log_line(LOG_INFO, "ringctl: listening for VMC at %s, UDP port %s", host, port);
}

static bool open_port(struct bridge *bridge, json_object *request, struct error *error)
{
	const struct addrinfo wanted = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_DGRAM};
	const char *host = json_string(request, "listen") ?: "127.0.0.1";
	g_autofree char *port = g_strdup_printf("%.0f", json_number_or(request, "port", DEFAULT_PORT));
	struct addrinfo *address;

	if (getaddrinfo(host, port, &wanted, &address) != 0)
		return fail(error, ERROR_BAD_VALUE,
		            "--listen needs an address of this machine, or 0.0.0.0 for all, not '%s'",
		            host);
	bridge->udp = socket(address->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	const bool bound =
		(bridge->udp >= 0 && bind(bridge->udp, address->ai_addr, address->ai_addrlen) == 0) ||
		fail(error, ERROR_SYSTEM, "cannot listen at %s, UDP port %s: %s", host, port,
	         g_strerror(errno));
	freeaddrinfo(address);
	if (bound)
		log_address(bridge->udp);
	return bound;
}

/* Reads one burst. Only each bone's latest value is kept, so a slow daemon builds up no lag. */
static void receive_burst(struct bridge *bridge)
{
	static _Alignas(8) char packet[64 * 1024];
	const nanoseconds end = clock_now() + LONGEST_BURST;
	struct pollfd more = {bridge->udp, POLLIN, 0};

	do {
		const ssize_t size = recv(bridge->udp, packet, sizeof(packet), MSG_DONTWAIT);
		if (size > 0)
			vmc_source_receive(&bridge->source, packet, size);
	} while (clock_now() < end && poll(&more, 1, END_OF_BURST / MILLISECOND) > 0);
}

/* Sends what is new, and waits until it has been applied. With nothing new, it only checks that the
 * figure can be driven. */
static bool send_request(struct bridge *bridge, struct error *error)
{
	const struct vmc_source *source = &bridge->source;
	g_autoptr(json_object) request = command_request(COMMAND_RETARGET);
	struct message reply = {0};

	json_put_string(request, "figure", bridge->figure);
	if (source->new_bones)
		json_put(request, "bones", json_object_get(source->bones));
	if (source->new_expressions)
		json_put(request, "expressions", json_object_get(source->expressions));

	const bool ok =
		connection_ask(&bridge->connection, &(struct message){request}, &reply, error) &&
		reply_succeeded(reply.json, error);
	message_finish(&reply);
	return ok;
}

static void send_frame(struct bridge *bridge)
{
	struct error error = {0};
	const bool sent = send_request(bridge, &error);

	if (error.code == ERROR_SYSTEM)
		return; /* The data stays new for the next daemon. */
	if (!sent && strcmp(error.message, bridge->refusal.message) != 0)
		log_warning("ringctl: %s", error.message);
	bridge->refusal = error;
	bridge->source.new_bones = bridge->source.new_expressions = false;
}

/* The daemon sends nothing unasked, so its socket becomes readable only when it hangs up. */
static bool relay(struct bridge *bridge, struct error *error)
{
	for (;;) {
		struct pollfd fds[] = {{bridge->udp, POLLIN, 0}, {bridge->connection.fd, POLLIN, 0}};
		poll(fds, G_N_ELEMENTS(fds), -1);

		if (interrupted())
			return true;
		if (fds[1].revents && !connection_reopen(&bridge->connection, FOR_EVER, error))
			return interrupted();
		receive_burst(bridge);
		if (bridge->source.new_bones || bridge->source.new_expressions)
			send_frame(bridge);
	}
}

bool run_vmc(struct invocation *invocation, const struct parsed_command *parsed,
             struct error *error)
{
	struct bridge bridge = {.udp = -1, .figure = json_string(parsed->request, "figure")};

	connection_catch_interrupts();
	const bool ok = connection_open(&bridge.connection, invocation->socket, error) &&
	                send_request(&bridge, error) && open_port(&bridge, parsed->request, error) &&
	                relay(&bridge, error);

	if (bridge.udp >= 0)
		close(bridge.udp);
	vmc_source_finish(&bridge.source);
	connection_close(&bridge.connection);
	return ok;
}
