/* What systemd is told. Without it, all of this does nothing. */
#pragma once

#include <event2/event.h>
#include <stdbool.h>

void service_ready(void);
void service_reloading(void);
void service_stopping(void);

/* The line that `systemctl status` shows. */
void service_describe(const char *situation);

/* A line that is shown in its place, until this is called with NULL. */
void service_set_fault(const char *fault);

/* A timer, for the caller to free, or NULL. The loop feeds the watchdog, not the frames: those stop
 * when the scene is still or the screen is off. */
struct event *service_feed_watchdog(struct event_base *loop);

/* The listening socket that systemd passed in, or -1. */
int service_socket(void);

/* Whether there is a service manager to keep descriptors. */
bool service_is_supervised(void);

/* Whether a graphical session or greeter is open on this machine's own screen. */
bool service_desktop_runs(void);

/* Has systemd keep a copy of a descriptor across restarts, though not across a stop. */
void service_store(const char *name, int fd);
void service_discard(const char *name);

/* The one that an earlier daemon stored under that name, or -1. Ask once for each. */
int service_inherit(const char *name);
