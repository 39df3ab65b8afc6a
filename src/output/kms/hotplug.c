#include "output/kms/hotplug.h"

#include <libudev.h>

#include "base/log.h"

struct hotplug {
	struct udev *udev;
	struct udev_monitor *monitor;
	struct event *readable;
	void (*changed)(void *data);
	void *data;
};

static void on_readable(evutil_socket_t fd, short events, void *data)
{
	const struct hotplug *hotplug = data;
	for (struct udev_device *device; (device = udev_monitor_receive_device(hotplug->monitor));)
		udev_device_unref(device);
	hotplug->changed(hotplug->data);
}

struct hotplug *hotplug_watch(struct event_base *loop, void (*changed)(void *data), void *data)
{
	struct hotplug *hotplug = g_new(struct hotplug, 1);
	*hotplug = (struct hotplug){.udev = udev_new(), .changed = changed, .data = data};

	/* Unlike the kernel's events, udev's come after the device has been given its group. */
	hotplug->monitor = udev_monitor_new_from_netlink(hotplug->udev, "udev");
	if (!hotplug->monitor ||
	    udev_monitor_filter_add_match_subsystem_devtype(hotplug->monitor, "drm", NULL) < 0 ||
	    udev_monitor_enable_receiving(hotplug->monitor) < 0) {
		log_warning("cannot listen to udev, so screens that are plugged in later go unnoticed");
		hotplug_destroy(hotplug);
		return NULL;
	}
	hotplug->readable = event_new(loop, udev_monitor_get_fd(hotplug->monitor), EV_READ | EV_PERSIST,
	                              on_readable, hotplug);
	event_add(hotplug->readable, NULL);
	return hotplug;
}

void hotplug_destroy(struct hotplug *hotplug)
{
	if (!hotplug)
		return;
	g_clear_pointer(&hotplug->readable, event_free);
	udev_monitor_unref(hotplug->monitor);
	udev_unref(hotplug->udev);
	g_free(hotplug);
}
