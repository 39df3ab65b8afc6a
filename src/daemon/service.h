/* What systemd is told. Without it, all of this does nothing. */
#pragma once

#include <event2/event.h>

void service_ready(void);
void service_reloading(void);
void service_stopping(void);

/* The line that `systemctl status` shows. */
void service_describe(const char *situation);

/* A timer, for the caller to free, or NULL. The loop feeds the watchdog, not the frames: those stop
 * when the scene is still or the screen is off. */
struct event *service_feed_watchdog(struct event_base *loop);

/* The listening socket that systemd passed in, or -1. */
int service_socket(void);
