#include "daemon/server.h"

#include <errno.h>
#include <event2/listener.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limit.h"
#include "base/log.h"
#include "daemon/serve_connection.h"
#include "daemon/systemd_service.h"
#include "output/timer.h"
#include "protocol/socket_address.h"

struct server {
	struct dispatcher *dispatcher;
	struct evconnlistener *listener;
	struct event *resume_timer;
	char *own_path; /* The socket file to remove at exit; NULL for systemd's socket. */
};

static void reject_client(struct server *server, int fd)
{
	struct call call = {0};
	error_set(&call.error, ERROR_LIMIT, "past the limit of %d clients", LIMIT_CLIENTS);
	g_autofree char *line = g_strconcat(json_line(call_answer(&call)), "\n", NULL);

	send(fd, line, strlen(line), MSG_NOSIGNAL);
	close(fd);
	call_finish(&call);
	server->dispatcher->refused++;
}

static void on_connection(struct evconnlistener *listener, evutil_socket_t fd,
                          struct sockaddr *address, int length, void *data)
{
	struct server *server = data;
	if (server->dispatcher->clients.length >= LIMIT_CLIENTS)
		reject_client(server, fd);
	else
		client_create(server->dispatcher, fd);
}

/* Pauses accepting: with no descriptors left, the socket stays readable and the loop would spin. */
static void on_accept_failed(struct evconnlistener *listener, void *data)
{
	log_warning("cannot accept a client: %s", g_strerror(errno));
	evconnlistener_disable(listener);
	timer_start(((struct server *)data)->resume_timer, SECOND);
}

static void on_resume(evutil_socket_t fd, short events, void *data)
{
	evconnlistener_enable(((struct server *)data)->listener);
}

/* Removes a socket that a dead daemon left, and nothing else. */
static bool clear_path(const struct sockaddr_un *address, struct error *error)
{
	const char *path = address->sun_path;
	struct stat status;
	if (lstat(path, &status) < 0)
		return true;
	if (!S_ISSOCK(status.st_mode))
		return fail(error, ERROR_SYSTEM, "%s exists and is not a socket", path);

	const int fd = address_connect(address);
	if (fd < 0 && errno == ECONNREFUSED) {
		unlink(path);
		return true;
	}
	if (fd >= 0)
		close(fd);
	return fail(error, ERROR_SYSTEM, "another daemon has %s; stop it, or choose another --socket",
	            path);
}

static int listen_at(const char *path, struct error *error)
{
	g_autofree char *folder = g_path_get_dirname(path);
	struct sockaddr_un address;
	if (!address_from_path(path, &address, error) || !clear_path(&address, error))
		return -1;

	/* Only the owner may connect, because unlike systemd's socket this one has no chosen group. */
	const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (fd >= 0 && g_mkdir_with_parents(folder, 0755) == 0 && fchmod(fd, 0600) == 0 &&
	    bind(fd, (const struct sockaddr *)&address, sizeof(address)) == 0 &&
	    listen(fd, SOMAXCONN) == 0)
		return fd;

	error_set(error, ERROR_SYSTEM, "cannot listen at %s: %s; choose another --socket", path,
	          g_strerror(errno));
	if (fd >= 0)
		close(fd);
	return -1;
}

struct server *server_create(struct dispatcher *dispatcher, const char *path, struct error *error)
{
	int fd = service_socket();
	g_autofree char *own_path = fd >= 0 ? NULL : path ? g_strdup(path) : address_for_daemon();
	if (own_path)
		fd = listen_at(own_path, error);
	if (fd < 0)
		return NULL;
	if (own_path)
		log_info("listening at %s", own_path);

	struct server *server = g_new(struct server, 1);
	evutil_make_socket_nonblocking(fd);
	*server = (struct server){
		.dispatcher = dispatcher,
		.listener = evconnlistener_new(dispatcher->loop, on_connection, server,
	                                   LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, fd),
		.resume_timer = evtimer_new(dispatcher->loop, on_resume, server),
		.own_path = g_steal_pointer(&own_path),
	};
	evconnlistener_set_error_cb(server->listener, on_accept_failed);
	return server;
}

void server_destroy(struct server *server)
{
	if (!server)
		return;
	while (server->dispatcher->clients.head)
		client_destroy(server->dispatcher->clients.head->data);
	if (server->own_path)
		unlink(server->own_path);
	evconnlistener_free(server->listener);
	event_free(server->resume_timer);
	g_free(server->own_path);
	g_free(server);
}
