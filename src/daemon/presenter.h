/* Puts the stage on the output: a frame whenever it has changed, and captures. */
#pragma once

#include <event2/event.h>

#include "engine/engine.h"
#include "image/picture.h"
#include "output/kms/console.h"
#include "protocol/json.h"

/* The caller's, and it must last until `done`. That finds either pixels, to release, or an error.
 */
struct pending_capture {
	struct size size; /* zero for the presented frame */
	void (*done)(void *data);
	void *data;

	struct picture picture;
	nanoseconds time;
	struct error error;
};

/* The name under which systemd keeps the card, and so the picture, through a crash. */
#define STORED_CARD "card"

struct presenter;

/* Borrows the stage and the console, which may be NULL. Returns NULL on failure. */
struct presenter *presenter_create(struct event_base *loop, struct engine *engine,
                                   struct console *console, struct error *error);
void presenter_destroy(struct presenter *presenter);

/* Acts on whatever a request has changed. */
void presenter_update(struct presenter *presenter);

/* A client has changed something: wakes the screen, and starts its idle time anew. */
void presenter_rouse(struct presenter *presenter);

/* With the next frame. */
void presenter_shoot(struct presenter *presenter, struct pending_capture *capture);

/* Tells of each change of what `status` calls the output. */
void presenter_watch(struct presenter *presenter,
                     void (*changed)(const struct presenter *presenter, void *data), void *data);

void presenter_describe(const struct presenter *presenter, json_object *status);

/* Returns how many shader programs the renderer keeps. */
int presenter_program_count(const struct presenter *presenter);

/* Frees the GPU's copies of what nothing uses any more, even if no frame is due. */
void presenter_prune(struct presenter *presenter);
