/* Watches udev for DRM hotplug events, which tell that a card or a screen has come or gone. */
#pragma once

#include <event2/event.h>

struct hotplug;

/* Calls `changed` once for each burst of events. Without udev, it warns and returns NULL. */
struct hotplug *hotplug_watch(struct event_base *loop, void (*changed)(void *data), void *data);
void hotplug_destroy(struct hotplug *hotplug);
