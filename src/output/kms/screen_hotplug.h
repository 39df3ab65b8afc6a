/* Watches udev for screens that come and go, and remembers each while cards are closed and opened
 * again: when it was first connected, and which of its modes the driver has refused. Those are
 * retried with exponential backoff. */
#pragma once

#include <event2/event.h>

#include "base/nanoseconds.h"
#include "output/kms/mode_selection.h"

struct screens;

struct screen {
	struct screens *owner;
	GBytes *modes; /* The last list of modes. A different list means a different screen. */

	/* When the screen was first certainly connected. It is 0 for all that come while the machine
	 * starts, so that the order in which drivers load decides nothing. */
	nanoseconds arrival;

	/* The mode choice avoids these until `retry_at`. */
	mode_list refused;
	bool cannot_scale;
	nanoseconds retry_at, retry_delay;

	/* The refused modesets in a row, and how many it takes to switch to another mode. */
	int refusal_count, refusal_limit;
};

/* `rescan` is called from the loop when the screen and its mode should be chosen again. A caller
 * that shows nothing may pass NULL for all three. */
struct screens *screens_create(struct event_base *loop, void (*rescan)(void *data), void *data);
void screens_destroy(struct screens *screens);

/* From now on, calls `rescan` once for each burst of DRM hotplug events. Without udev, it warns. */
void screens_watch_hotplug(struct screens *screens);

/* Brings a connector's record up to date and returns it. The record lasts as long as `screens`.
 * `card_id` must not depend on the card's number. */
struct screen *screens_note(struct screens *screens, const char *card_id,
                            const drmModeConnector *connector);

/* Notes that a card could not be examined, and that no event will tell when it can. While the
 * machine is starting, this schedules another search. */
void screens_note_unavailable_card(struct screens *screens);

/* Counts a refused modeset. Returns true if the mode is now on the `refused` list. */
bool screen_note_refusal(struct screen *screen, const drmModeModeInfo *mode);

/* Forgets the refusals when no mode has worked, since they then say nothing about the modes. */
void screen_note_failure(struct screen *screen);

/* Notes a successful modeset. If a better mode was refused, it will be tried again later. */
void screen_note_success(struct screen *screen);
