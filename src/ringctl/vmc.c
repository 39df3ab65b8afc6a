/* `ringctl vmc` receives the VMC (Virtual Motion Capture) protocol over UDP and sends it on as
 * poses, so that the daemon need not be on the network. */
#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "ringctl/tools.h"
#include "ringctl/vmc_target.h"

#define DEFAULT_PORT 39539

/* A frame is a burst of datagrams with no mark at its end. */
#define END_OF_BURST MILLISECOND
#define LONGEST_BURST (8 * MILLISECOND)

/* The bridge checks this often whether another client has changed the figure. */
#define CHECK_INTERVAL SECOND

struct bridge {
	int udp;
	struct connection connection;
	struct vmc_source source;
	struct vmc_target target;
	nanoseconds followed_at, checked_at;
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

static void check_figure(struct bridge *bridge)
{
	const nanoseconds now = clock_now();
	if (now - bridge->checked_at < CHECK_INTERVAL)
		return;

	bridge->checked_at = now;
	if (!vmc_target_is_unchanged(&bridge->target, &bridge->connection,
	                             now - bridge->followed_at >= CHECK_INTERVAL))
		vmc_target_reset(&bridge->target);
}

/* A refusal may only mean that the figure has changed, so it gets a second try. */
static void follow(struct bridge *bridge)
{
	struct vmc_target *target = &bridge->target;
	struct error error = {0};
	bool followed = false;

	check_figure(bridge);
	for (int tries = 0; tries < 2 && !followed; tries++) {
		followed = vmc_target_follow(target, &bridge->connection, &bridge->source, &error);
		if (!followed)
			vmc_target_reset(target);
	}
	bridge->followed_at = clock_now();
	if (!followed && error.code == ERROR_SYSTEM)
		return; /* The dirty flags stay set for the next daemon. */

	if (!followed && strcmp(error.message, bridge->refusal.message) != 0)
		log_warning("ringctl: %s", error.message);
	bridge->refusal = followed ? (struct error){0} : error;
	bridge->source.bones_dirty = bridge->source.weights_dirty = false;
}

/* The daemon sends nothing unasked, so its socket becomes readable only when it hangs up. */
static bool relay(struct bridge *bridge, struct error *error)
{
	for (;;) {
		struct pollfd fds[] = {{bridge->udp, POLLIN, 0}, {bridge->connection.fd, POLLIN, 0}};
		poll(fds, G_N_ELEMENTS(fds), -1);

		if (interrupted())
			return true;
		if (fds[1].revents) {
			vmc_target_reset(&bridge->target);
			if (!connection_reopen(&bridge->connection, FOR_EVER, error))
				return interrupted();
		}
		receive_burst(bridge);
		if (bridge->source.bones_dirty || bridge->source.weights_dirty)
			follow(bridge);
	}
}

bool run_vmc(struct invocation *invocation, const struct parsed_command *parsed,
             struct error *error)
{
	struct bridge bridge = {.udp = -1, .target.figure = json_string(parsed->request, "figure")};

	vmc_source_init(&bridge.source);
	connection_catch_interrupts();
	const bool ok = connection_open(&bridge.connection, invocation->socket, error) &&
	                vmc_target_query(&bridge.target, &bridge.connection, error) &&
	                open_port(&bridge, parsed->request, error) && relay(&bridge, error);

	if (bridge.udp >= 0)
		close(bridge.udp);
	vmc_target_reset(&bridge.target);
	vmc_source_finish(&bridge.source);
	connection_close(&bridge.connection);
	return ok;
}
