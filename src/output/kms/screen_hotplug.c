#include "output/kms/screen_hotplug.h"

#include <libudev.h>

#include "base/log.h"
#include "output/timer.h"

/* This lets a slow SD card load every driver, and a TV wake after a power cut. */
#define STARTUP_TIME (60 * SECOND)
#define UNAVAILABLE_CARD_DELAY SECOND

#define FIRST_RETRY_DELAY (60 * SECOND)
#define LONGEST_RETRY_DELAY (24 * 60 * FIRST_RETRY_DELAY)
#define NEVER INT64_MAX

enum { FIRST_REFUSAL_LIMIT = 3, MOST_REFUSAL_LIMIT = 200 };

struct screens {
	GHashTable *by_id;
	nanoseconds startup_end;

	struct udev *udev;
	struct udev_monitor *monitor;
	struct event *hotplug, *timer;
	nanoseconds timer_due;
	void (*rescan)(void *data);
	void *data;
};

static void on_timer(evutil_socket_t fd, short events, void *data)
{
	struct screens *screens = data;
	screens->timer_due = NEVER;
	screens->rescan(screens->data);
}

static void rescan_by(struct screens *screens, nanoseconds time)
{
	screens->timer_due = MIN(screens->timer_due, time);
	timer_start(screens->timer, screens->timer_due - monotonic_now());
}

static void on_hotplug(evutil_socket_t fd, short events, void *data)
{
	const struct screens *screens = data;
	for (struct udev_device *device; (device = udev_monitor_receive_device(screens->monitor));)
		udev_device_unref(device);
	screens->rescan(screens->data);
}

void screens_watch_hotplug(struct screens *screens)
{
	if (screens->hotplug)
		return;

	/* Unlike the kernel's events, udev's come after the device has been given its group. */
	screens->udev = screens->udev ?: udev_new();
	screens->monitor = udev_monitor_new_from_netlink(screens->udev, "udev");
	if (!screens->monitor ||
	    udev_monitor_filter_add_match_subsystem_devtype(screens->monitor, "drm", NULL) < 0 ||
	    udev_monitor_enable_receiving(screens->monitor) < 0) {
		log_warning("cannot listen to udev, so screens that are plugged in later go unnoticed");
		g_clear_pointer(&screens->monitor, udev_monitor_unref);
		return;
	}
	screens->hotplug =
		event_new(event_get_base(screens->timer), udev_monitor_get_fd(screens->monitor),
	              EV_READ | EV_PERSIST, on_hotplug, screens);
	event_add(screens->hotplug, NULL);
}

static void free_screen(void *data)
{
	struct screen *screen = data;
	g_bytes_unref(screen->modes);
	g_free(screen->refused.items);
	g_free(screen);
}

struct screens *screens_create(struct event_base *loop, void (*rescan)(void *data), void *data)
{
	struct screens *screens = g_new(struct screens, 1);
	*screens = (struct screens){
		.by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_screen),
		.startup_end = monotonic_now() + STARTUP_TIME,
		.timer = loop ? evtimer_new(loop, on_timer, screens) : NULL,
		.timer_due = NEVER,
		.rescan = rescan,
		.data = data,
	};
	return screens;
}

void screens_destroy(struct screens *screens)
{
	g_clear_pointer(&screens->timer, event_free);
	g_clear_pointer(&screens->hotplug, event_free);
	g_clear_pointer(&screens->monitor, udev_monitor_unref);
	g_clear_pointer(&screens->udev, udev_unref);
	g_hash_table_unref(screens->by_id);
	g_free(screens);
}

static void forget_refusals(struct screen *screen)
{
	screen->refused.count = 0;
	screen->cannot_scale = false;
	screen->retry_at = NEVER;
}

static void reset(struct screen *screen)
{
	forget_refusals(screen);
	screen->retry_delay = FIRST_RETRY_DELAY;
	screen->refusal_count = 0;
	screen->refusal_limit = FIRST_REFUSAL_LIMIT;
}

static struct screen *find_or_add(struct screens *screens, const char *id)
{
	struct screen *screen = g_hash_table_lookup(screens->by_id, id);
	if (!screen) {
		screen = g_new(struct screen, 1);
		*screen = (struct screen){.owner = screens, .arrival = NEVER};
		g_hash_table_insert(screens->by_id, g_strdup(id), screen);
	}
	return screen;
}

struct screen *screens_note(struct screens *screens, const char *card_id,
                            const drmModeConnector *connector)
{
	g_autofree char *id = g_strdup_printf("%s %u", card_id, connector->connector_id);
	GBytes *modes = g_bytes_new(connector->modes, connector->count_modes * sizeof(drmModeModeInfo));
	struct screen *screen = find_or_add(screens, id);
	const nanoseconds now = monotonic_now();

	if (!screen->modes || !g_bytes_equal(screen->modes, modes))
		reset(screen);
	g_bytes_unref(screen->modes);
	screen->modes = modes;

	/* The count stays, so a mode that is refused again is replaced at once, with no dark gap. */
	if (now >= screen->retry_at)
		forget_refusals(screen);
	if (screen->arrival == NEVER && connector->connection == DRM_MODE_CONNECTED)
		screen->arrival = now < screens->startup_end ? 0 : now;
	return screen;
}

void screens_note_unavailable_card(struct screens *screens)
{
	const nanoseconds now = monotonic_now();
	if (now < screens->startup_end)
		rescan_by(screens, now + UNAVAILABLE_CARD_DELAY);
}

bool screen_note_refusal(struct screen *screen, const drmModeModeInfo *mode)
{
	if (++screen->refusal_count < screen->refusal_limit)
		return false;
	array_append(&screen->refused, *mode);
	return true;
}

/* Going through all the modes costs a frame or two for each, so it is done ever more rarely. */
void screen_note_failure(struct screen *screen)
{
	if (screen->refused.count) {
		screen->refusal_count = 0;
		screen->refusal_limit = MIN(2 * screen->refusal_limit, MOST_REFUSAL_LIMIT);
	}
	forget_refusals(screen);
}

void screen_note_success(struct screen *screen)
{
	if (!screen->refused.count && !screen->cannot_scale) {
		reset(screen);
		return;
	}
	if (screen->retry_at == NEVER) {
		screen->retry_at = monotonic_now() + screen->retry_delay;
		screen->retry_delay = MIN(4 * screen->retry_delay, LONGEST_RETRY_DELAY);
	}
	rescan_by(screen->owner, screen->retry_at);
}
