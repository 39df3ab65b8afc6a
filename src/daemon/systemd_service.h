/* Talks to systemd: sd_notify status, the watchdog, socket activation and the file descriptor
 * store. Without systemd, these functions do nothing. */
#pragma once

#include <event2/event.h>
#include <stdbool.h>

/* Sends a state such as "READY=1". */
void service_notify(const char *state);

/* Sets the line that `systemctl status` shows. */
void service_describe(const char *situation);

/* Shows a fault in place of that line, until this is called with NULL. */
void service_set_fault(const char *fault);

/* Returns a timer that feeds the watchdog, which the caller frees, or NULL if there is no watchdog.
 * Frames cannot feed it, because they stop when the scene is still or the screen is off. */
struct event *service_feed_watchdog(struct event_base *loop);

/* Returns the listening socket that systemd passed in, or -1. */
int service_socket(void);

/* Returns whether there is a service manager to keep descriptors. */
bool service_is_supervised(void);

/* Returns whether a graphical session or greeter is open on this machine's own screen. */
bool service_desktop_runs(void);

/* Has systemd keep a copy of a descriptor across restarts, though not across a stop. With -1 it
 * discards its copy. */
void service_store(const char *name, int fd);

/* Returns the descriptor that an earlier daemon stored under that name, or -1. Ask once for
 * each. */
int service_inherit(const char *name);
