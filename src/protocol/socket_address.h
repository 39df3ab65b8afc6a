/* Finds the path of the UNIX control socket, and connects to it. */
#pragma once

#include <sys/un.h>

#include "base/error.h"

#define SYSTEM_SOCKET "/run/ringside/control"

/* These return where a daemon listens by default and where a client looks. The caller frees
 * them. */
char *address_for_daemon(void);
char *address_for_client(void);

bool address_from_path(const char *path, struct sockaddr_un *address, struct error *error);

/* Returns a connected, blocking socket, or -1 with errno set. */
int address_connect(const struct sockaddr_un *address);
