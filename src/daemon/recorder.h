/* What clients have sent: the last minute, always, and all of it for those who are recording. */
#pragma once

#include <event2/event.h>

#include "control/call.h"
#include "daemon/script_writer.h"
#include "record/snapshot.h"

struct recorder;

/* Whoever records. `write` borrows an array of bytes, which continue the script. */
struct live_recording {
	void (*write)(const GPtrArray *pieces, void *data);
	void *data;
	nanoseconds start;
	struct script_writer writer;
};

/* A script that has yet to be written out. */
struct history_dump;

/* Borrows the stage. */
struct recorder *recorder_create(struct event_base *loop, struct engine *engine);
void recorder_destroy(struct recorder *recorder);

/* A request has just been applied. */
void recorder_note(struct recorder *recorder, const struct call *call);

/* The last minute or a little more, up to now. */
struct history_dump *recorder_history(struct recorder *recorder);

/* The tape, which must last until it is detached, gets every request from now on. Returns what
 * must come before them. */
struct history_dump *recorder_attach(struct recorder *recorder,
                                     struct live_recording *live_recording);
void recorder_detach(struct recorder *recorder, struct live_recording *live_recording);

/* Its length in "seconds", and a "warning" if that is less than it should be. */
void history_dump_describe(const struct history_dump *dump, json_object *reply);

/* Returns the script as an array of bytes; or NULL if it is past what a script may hold. Safe on
 * any thread. */
GPtrArray *history_dump_write(const struct history_dump *dump, struct error *error);
void history_dump_destroy(struct history_dump *dump);
