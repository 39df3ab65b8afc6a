/* Draws the engine's scene whenever it has changed, unless the output draws on demand, and takes
 * captures. It also times the frames for `status`, puts an idle screen to sleep and locks the
 * console. */
#pragma once

#include "daemon/events.h"
#include "image/picture.h"
#include "output/kms/console_lock.h"

/* The caller owns it, and keeps it until `done`. By then it holds either pixels, which the caller
 * releases, or an error. */
struct pending_capture {
	struct size size; /* A size of zero captures the presented frame. */
	void (*done)(void *data);
	void *data;

	struct picture picture;
	nanoseconds time;
	struct error error;
};

/* The name under which systemd keeps the DRM device open, so that the picture survives a crash. */
#define STORED_CARD "card"

struct presenter;

/* Borrows its arguments, of which `console` may be NULL. Returns NULL on failure. */
struct presenter *presenter_create(struct event_base *loop, struct engine *engine,
                                   struct events *events, struct console *console,
                                   struct error *error);
void presenter_destroy(struct presenter *presenter);

/* Applies the display's settings, and schedules a frame if one is needed. Call it after a
 * request. */
void presenter_update(struct presenter *presenter);

/* Wakes the screen and restarts its idle timer. Call it when a client has changed something. */
void presenter_wake(struct presenter *presenter);

/* Queues a capture, to be taken with the next frame. */
void presenter_capture(struct presenter *presenter, struct pending_capture *capture);

/* Adds the members of `status` that concern the output, the frames and memory. */
void presenter_describe(const struct presenter *presenter, json_object *reply);

/* Frees the GPU's copies of what nothing uses any more, even if no frame is due. */
void presenter_prune(struct presenter *presenter);
