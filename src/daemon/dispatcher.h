/* Runs each request to completion. It timestamps the request, passes it to its handler, and
 * supplies the files, captures, recordings and status that the handler needs. */
#pragma once

#include "control/call.h"
#include "daemon/crash_recovery.h"
#include "daemon/error_screen.h"
#include "daemon/events.h"
#include "daemon/presenter.h"
#include "daemon/recorder.h"
#include "daemon/workers.h"

/* The dispatcher borrows all of these parts. */
struct dispatcher {
	struct event_base *loop;
	struct console *console; /* It is NULL outside a service, or without a VT. */
	struct engine *engine;
	struct presenter *presenter;
	struct workers *workers;
	struct recorder *recorder;
	struct events *events;
	struct recovery *recovery;         /* It is NULL while there is no crash recovery. */
	struct error_screen *error_screen; /* It is NULL if the config loaded at the start. */
	struct event *trim_timer; /* It returns freed memory to the system soon after a request. */

	GQueue clients; /* Each client adds and removes itself. */
	int reloads_running;
	int64_t requests, refused;

	/* The logging of refused requests is rate-limited. */
	nanoseconds log_window_end;
	int logged_in_window;
};

/* A call in progress. The caller sets `call.request` and the members from `done` to `subscriber`,
 * and leaves the rest zero. */
struct pending_call {
	struct call call;
	GPtrArray *payload; /* The bytes that follow the reply, or NULL. */
	void (*done)(void *data);
	void *data;
	struct live_recording *live_recording; /* It is attached if the call is a `record`. */
	struct subscriber *subscriber;         /* It is added if the call is a `subscribe`. */

	struct dispatcher *dispatcher;
	struct pending_capture capture;
	struct history_dump *dump;
};

/* Returns true if the call has been answered. Otherwise `done` is called later, and `pending` must
 * last until then. */
bool dispatcher_run(struct dispatcher *dispatcher, struct pending_call *pending);

/* Runs a few of the wire's next messages, as long as they are packed poses that repeat an earlier
 * line. Returns false if it ran none. */
bool dispatcher_run_repeats(struct dispatcher *dispatcher, struct wire *wire,
                            const struct bindings *bindings);

void pending_call_finish(struct pending_call *pending);
