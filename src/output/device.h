/* Owns the DRM card, the GPU and the output that shows on them. It finds the card with the best
 * screen, follows hotplug events, and opens a card again after a failure. */
#pragma once

#include <event2/event.h>

#include "output/output.h"

/* Reports the card that is in use from now on, or -1 for none. The descriptor stays the device's,
 * and the picture lasts as long as any copy of it is open. */
typedef void card_listener(int fd);

/* Only device.c changes the members. */
struct device {
	struct event_base *loop;
	struct display_options options; /* The device owns the strings in it. */
	struct output *output;          /* It outlasts cards and screens. */

	struct card *card;       /* It is NULL without a screen. */
	struct error card_error; /* Why there is no card. */
	struct event *card_readable;
	card_listener *card_changed;
	bool asleep;
	bool shown; /* A screen has shown a picture, now or earlier. */

	struct screens *screens;
	struct event *retry_timer;
	nanoseconds retry_delay; /* It grows while a card keeps failing. */

	struct gpu *gpu;  /* It is on the card if there is one, and otherwise made on demand. */
	int render_nodes; /* How many there were when the gpu was made. */
};

/* Fails without GL, but not without a screen. It takes ownership of `inherited_fd`, which is the
 * card that an earlier daemon held, or -1. `card_changed` may be NULL. */
struct device *device_create(struct event_base *loop, const struct display_options *options,
                             int inherited_fd, card_listener *card_changed, struct error *error);
void device_destroy(struct device *device);

/* The picture stays up unless the screen or its mode has to change. */
void device_configure(struct device *device, const struct display_options *options);

/* Applies to the present screen and any later one, since many reconnect as they go to sleep. */
void device_set_asleep(struct device *device, bool asleep);

/* Checks a material's shader. This is a callback for engine_check_shaders. */
bool device_check_shader(const struct material *material, void *device, struct error *error);

/* Draws a view offscreen. */
bool device_capture(struct device *device, const struct view *view, struct picture *picture,
                    struct error *error);

/* The rest are for outputs and their backends. The gpu stays the device's. */
struct gpu *device_ensure_gpu(struct device *device, struct error *error);

/* Closes the card, which replaces the output's backend, and opens it again later.
 * device_check_card does so only if the card's driver has been unbound. */
void device_check_card(struct device *device);
void device_fail_card(struct device *device, const struct error *reason);

/* A frame that cannot be drawn is tried again ever later, until one reaches a screen. */
void device_note_failed_frame(struct device *device);
void device_note_shown_frame(struct device *device);
