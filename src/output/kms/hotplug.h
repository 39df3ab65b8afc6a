/* Tells when a card or a screen comes or goes. */
#pragma once

#include <event2/event.h>

struct hotplug;

/* One call for each burst of events. Where udev cannot be reached, it warns and returns NULL. */
struct hotplug *hotplug_watch(struct event_base *loop, void (*changed)(void *data), void *data);
void hotplug_destroy(struct hotplug *hotplug);
