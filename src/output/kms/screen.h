/* What is remembered about each screen while cards are closed and opened again: when it first
 * came, and which of its modes the driver has refused. */
#pragma once

#include <event2/event.h>

#include "base/nanoseconds.h"
#include "output/kms/mode.h"

struct screens;

struct screen {
	struct screens *owner;
	GBytes *modes; /* as last listed; another list means another screen */

	/* When it was first certainly connected. All that come while the machine starts have 0, so that
	 * the order in which drivers load decides nothing. */
	nanoseconds arrival;

	/* The mode choice avoids these until `retry_at`. */
	mode_list refused;
	bool cannot_scale;
	nanoseconds retry_at, retry_delay;

	int strikes, patience; /* refusals in a row, and how many it takes to exchange the mode */
};

/* `rescan` is called from the loop when the screen and its mode should be chosen again. A caller
 * that shows nothing may pass NULL for all three. */
struct screens *screens_create(struct event_base *loop, void (*rescan)(void *data), void *data);
void screens_destroy(struct screens *screens);

/* Brings a connector's record up to date and returns it. The record lasts as long as `screens`.
 * `card_id` must not depend on the card's number. */
struct screen *screens_note(struct screens *screens, const char *card_id,
                            const drmModeConnector *connector);

/* A card could not be examined, and no event will tell when it can. While the machine is starting,
 * this has the search repeated. */
void screens_note_obstruction(struct screens *screens);

/* Counts a refused modeset. Returns true if the mode is now on the `refused` list. */
bool screen_note_refusal(struct screen *screen, const drmModeModeInfo *mode);

/* The refusals have led to no picture, so they say nothing about the modes and are forgotten. */
void screen_note_failure(struct screen *screen);

/* A modeset has succeeded. If a better mode was refused, it will be tried again later. */
void screen_note_success(struct screen *screen);
