/* Puts the stage on the output: a frame whenever it has changed, and captures. */
#pragma once

#include <event2/event.h>

#include "image/picture.h"
#include "protocol/json.h"
#include "stage/stage.h"

/* The caller's, and it must last until `done`. That finds either pixels, to release, or an error.
 */
struct shot {
	struct size size; /* zero for the presented frame */
	void (*done)(void *data);
	void *data;

	struct picture picture;
	nanoseconds time;
	struct error error;
};

struct presenter;

/* Borrows the stage. Returns NULL on failure. */
struct presenter *presenter_create(struct event_base *loop, struct stage *stage,
                                   struct error *error);
void presenter_destroy(struct presenter *presenter);

/* Acts on whatever a request has changed. */
void presenter_update(struct presenter *presenter);

/* With the next frame. */
void presenter_shoot(struct presenter *presenter, struct shot *shot);

/* Tells of each change of what `status` calls the output. */
void presenter_watch(struct presenter *presenter,
                     void (*changed)(const struct presenter *presenter, void *data), void *data);

void presenter_describe(const struct presenter *presenter, json_object *status);
