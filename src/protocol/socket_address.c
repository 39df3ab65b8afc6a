#include "protocol/socket_address.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

static const char *variable(const char *name)
{
	const char *value = g_getenv(name);
	return value && *value ? value : NULL;
}

char *address_for_daemon(void)
{
	if (variable("RINGSIDE_SOCKET"))
		return g_strdup(variable("RINGSIDE_SOCKET"));
	if (variable("XDG_RUNTIME_DIR"))
		return g_build_filename(variable("XDG_RUNTIME_DIR"), "ringside", "control", NULL);
	return g_strdup(SYSTEM_SOCKET);
}

static bool is_listening(const char *path)
{
	struct sockaddr_un address;
	struct error error;
	const int fd = address_from_path(path, &address, &error) ? address_connect(&address) : -1;
	return fd >= 0 && close(fd) == 0;
}

/* A socket left behind by the user's own daemon must not hide the system's. */
char *address_for_client(void)
{
	g_autofree char *own = address_for_daemon();
	return variable("RINGSIDE_SOCKET") || is_listening(own) ? g_steal_pointer(&own)
	                                                        : g_strdup(SYSTEM_SOCKET);
}

bool address_from_path(const char *path, struct sockaddr_un *address, struct error *error)
{
	*address = (struct sockaddr_un){.sun_family = AF_UNIX};
	if (!*path ||
	    g_strlcpy(address->sun_path, path, sizeof(address->sun_path)) >= sizeof(address->sun_path))
		return fail(error, ERROR_BAD_VALUE, "a socket's path has 1 to %zu bytes: '%s'",
		            sizeof(address->sun_path) - 1, path);
	return true;
}

int address_connect(const struct sockaddr_un *address)
{
	const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (fd < 0 || connect(fd, (const struct sockaddr *)address, sizeof(*address)) == 0)
		return fd;

	const int cause = errno;
	close(fd);
	errno = cause;
	return -1;
}
