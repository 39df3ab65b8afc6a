/* `ringctl vmc` receives the VMC (Virtual Motion Capture) protocol over UDP and sends it on as
 * `retarget` requests, so that the daemon need not be on the network. */
#include <errno.h>
#include <lo/lo.h>
#include <netdb.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/limit.h"
#include "base/log.h"
#include "ringctl/invocation.h"

#define DEFAULT_PORT 39539

/* A frame is a burst of datagrams with no mark at its end. */
#define END_OF_BURST MILLISECOND
#define LONGEST_BURST (8 * MILLISECOND)

enum { BUNDLE_HEAD = 16, MOST_NAMES = 1024 };

/* The limit is in metres. A room is far smaller, and arithmetic on such lengths cannot overflow. */
#define LARGEST_NUMBER 1e4

struct bridge {
	const char *figure;
	int udp;
	struct connection *daemon;
	struct error refusal; /* The last refusal, kept so that a lasting one is logged only once. */

	/* These own the latest value for each name, in Ringside's axes and with VRM 1's bone names.
	 * Each is NULL until it has a member. */
	json_object *bones, *expressions;
	json_object *upcoming; /* These expressions wait here until the sender applies them. */
	bool new_bones, new_expressions;
};

/* A full table is cleared, in case a sender keeps inventing names. Its real ones soon return. */
static json_object *with_room(json_object **table)
{
	if (!*table || json_object_object_length(*table) >= MOST_NAMES) {
		json_object_put(*table);
		*table = json_object_new_object();
	}
	return *table;
}

/* Returns the name that a message starts with, if `count` valid numbers follow it. */
static const char *read_arguments(lo_message message, float *numbers, int count)
{
	const char *types = lo_message_get_types(message);
	if (lo_message_get_argc(message) <= count || types[0] != LO_STRING)
		return NULL;

	lo_arg **arguments = lo_message_get_argv(message);
	for (int i = 0; i < count; i++) {
		const lo_type type = (unsigned char)types[1 + i];
		const lo_hires number =
			lo_is_numerical_type(type) ? lo_hires_val(type, arguments[1 + i]) : NAN;
		if (!(fabsl(number) <= LARGEST_NUMBER))
			return NULL;
		numbers[i] = (float)number;
	}

	const char *name = (const char *)arguments[0];
	return *name && strlen(name) <= LIMIT_NAME_BYTES && g_utf8_validate(name, -1, NULL) ? name
	                                                                                    : NULL;
}

/* Unity is left-handed, and every VRM faces +Z there with its left at -X. Only the positions that
 * the daemon uses are passed on, because writing and parsing numbers is most of a frame's cost. */
static void receive_bone(struct bridge *bridge, lo_message message, bool is_root)
{
	float n[7];
	const char *unity_name = read_arguments(message, n, G_N_ELEMENTS(n));
	if (!unity_name || hypotf(hypotf(n[3], n[4]), hypotf(n[5], n[6])) < 1e-3f)
		return;

	g_autoptr(GString) name = g_string_new(is_root ? "root" : unity_name);
	name->str[0] = g_ascii_tolower(name->str[0]);
	g_string_replace(name, "ThumbProximal", "ThumbMetacarpal", 1);
	g_string_replace(name, "ThumbIntermediate", "ThumbProximal", 1);
	if (!is_root && !strcmp(name->str, "root"))
		return;

	json_object *bone = json_put_object(with_room(&bridge->bones), name->str);
	json_put_floats(bone, "xyzw", (float[]){n[3], -n[4], -n[5], n[6]}, 4);
	if (is_root || !strcmp(name->str, "hips") || strstr(name->str, "Leg") ||
	    strstr(name->str, "Foot"))
		json_put_floats(bone, "position", (float[]){-n[0], n[1], n[2]}, 3);
	bridge->new_bones = true;
}

static void receive_expression(struct bridge *bridge, lo_message message)
{
	float weight;
	const char *name = read_arguments(message, &weight, 1);
	if (name)
		json_put_number(with_room(&bridge->upcoming), name, weight);
}

static void apply_expressions(struct bridge *bridge)
{
	g_autoptr(json_object) upcoming = g_steal_pointer(&bridge->upcoming);
	if (!upcoming)
		return;

	json_object_object_foreach(upcoming, name, weight)
		json_put(with_room(&bridge->expressions), name, json_object_get(weight));
	bridge->new_expressions = true;
}

static void receive_message(struct bridge *bridge, char *packet, size_t size)
{
	lo_message message = lo_message_deserialise(packet, size, NULL);
	if (!message)
		return;

	const char *address = packet;
	if (!strcmp(address, "/VMC/Ext/Bone/Pos"))
		receive_bone(bridge, message, false);
	else if (!strcmp(address, "/VMC/Ext/Root/Pos"))
		receive_bone(bridge, message, true);
	else if (!strcmp(address, "/VMC/Ext/Blend/Val"))
		receive_expression(bridge, message);
	else if (!strcmp(address, "/VMC/Ext/Blend/Apply"))
		apply_expressions(bridge);
	lo_message_free(message);
}

/* Reads an OSC message or bundle, and ignores whatever is unknown, invalid or not finite. liblo
 * opens bundles only in its server, which listens on every interface and holds them back until the
 * time on the sender's clock. */
static void receive_packet(struct bridge *bridge, char *packet, size_t size)
{
	if (size < BUNDLE_HEAD || memcmp(packet, "#bundle", sizeof("#bundle")) != 0) {
		receive_message(bridge, packet, size);
		return;
	}

	uint32_t length;
	for (size_t at = BUNDLE_HEAD; size - at >= sizeof(length); at += length) {
		memcpy(&length, packet + at, sizeof(length));
		length = GUINT32_FROM_BE(length);
		at += sizeof(length);
		if (length > size - at || length % 4 != 0)
			return;
		receive_packet(bridge, packet + at, length);
	}
}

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
			receive_packet(bridge, packet, size);
	} while (clock_now() < end && poll(&more, 1, END_OF_BURST / MILLISECOND) > 0);
}

/* Sends what is new, and waits until it has been applied. With nothing new, it only checks that the
 * figure can be driven. */
static bool send_request(struct bridge *bridge, struct error *error)
{
	g_autoptr(json_object) request = command_request(COMMAND_RETARGET);

	json_put_string(request, "figure", bridge->figure);
	if (bridge->new_bones)
		json_put(request, "bones", json_object_get(bridge->bones));
	if (bridge->new_expressions)
		json_put(request, "expressions", json_object_get(bridge->expressions));

	return connection_ask(bridge->daemon, request, NULL, error) &&
	       connection_check_reply(bridge->daemon, error);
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
	bridge->new_bones = bridge->new_expressions = false;
}

/* The daemon sends nothing unasked, so its socket becomes readable only when it hangs up. */
static bool relay(struct bridge *bridge, struct error *error)
{
	for (;;) {
		struct pollfd fds[] = {{bridge->udp, POLLIN, 0}, {bridge->daemon->fd, POLLIN, 0}};
		poll(fds, G_N_ELEMENTS(fds), -1);

		if (interrupted())
			return true;
		if (fds[1].revents && !connection_reopen(bridge->daemon, FOR_EVER, error))
			return interrupted();
		receive_burst(bridge);
		if (bridge->new_bones || bridge->new_expressions)
			send_frame(bridge);
	}
}

bool run_vmc(struct invocation *invocation)
{
	struct error *error = invocation->error;
	struct bridge bridge = {.udp = -1,
	                        .daemon = invocation->daemon,
	                        .figure = json_string(invocation->request, "figure")};

	connection_catch_interrupts();
	const bool ok = connection_open(bridge.daemon, error) && send_request(&bridge, error) &&
	                open_port(&bridge, invocation->request, error) && relay(&bridge, error);

	if (bridge.udp >= 0)
		close(bridge.udp);
	json_object_put(bridge.bones);
	json_object_put(bridge.expressions);
	json_object_put(bridge.upcoming);
	return ok;
}
