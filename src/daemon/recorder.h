/* Records clients' requests. It always keeps the last minute, as snapshots and the requests after
 * them, and it streams every request to the clients that are recording. */
#pragma once

#include <event2/event.h>

#include "control/call.h"
#include "daemon/script_writer.h"
#include "record/snapshot.h"

struct recorder;

/* A client's recording in progress. `write` borrows an array of GBytes that continue the script. */
struct live_recording {
	void (*write)(const GPtrArray *chunks, void *data);
	void *data;
	bool attached;
	nanoseconds start;
	struct script_writer writer;
};

/* A script that has yet to be written out. */
struct history_dump;

/* Borrows the engine. */
struct recorder *recorder_create(struct event_base *loop, struct engine *engine);
void recorder_destroy(struct recorder *recorder);

/* These record a request that has just been applied. */
void recorder_note(struct recorder *recorder, const struct call *call);
void recorder_note_repeat(struct recorder *recorder, const struct repeat *repeat,
                          struct binding *binding);

/* Returns the history up to now, which covers a minute or a little more. */
struct history_dump *recorder_history(struct recorder *recorder);

/* Sends every later request to the live recording, which must last until it is detached. Returns
 * the snapshot that must come before those requests. */
struct history_dump *recorder_attach(struct recorder *recorder,
                                     struct live_recording *live_recording);
void recorder_detach(struct recorder *recorder, struct live_recording *live_recording);

/* Adds the dump's length to the reply as "seconds", and a "warning" if it was cut short. */
void history_dump_describe(const struct history_dump *dump, json_object *reply);

/* Returns the script as an array of GBytes, or NULL if it exceeds a script's limits. It is safe on
 * any thread. */
GPtrArray *history_dump_write(const struct history_dump *dump, struct error *error);
void history_dump_destroy(struct history_dump *dump);
