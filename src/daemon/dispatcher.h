/* Sees calls through: it stamps them, and fetches the files, pictures and facts that they need. */
#pragma once

#include "control/call.h"
#include "daemon/crash_recovery.h"
#include "daemon/error_screen.h"
#include "daemon/events.h"
#include "daemon/malloc_trim.h"
#include "daemon/presenter.h"
#include "daemon/recorder.h"
#include "daemon/workers.h"

/* It borrows its parts. */
struct dispatcher {
	struct engine *engine;
	struct presenter *presenter;
	struct workers *workers;
	struct recorder *recorder;
	struct reclaimer *reclaimer;
	struct events *events;
	struct recovery *recovery;         /* may be NULL */
	struct error_screen *error_screen; /* NULL if the config loaded at the start */

	int clients;
	int reloads_running;
	int64_t requests, refused;

	/* Refusals are logged a few at a time. */
	nanoseconds log_window_end;
	int logged_in_window;
};

/* A call with what the daemon adds to it. The caller sets `call.request` and the members from
 * `done` to `subscriber`, and leaves the rest zero. */
struct pending_call {
	struct call call;
	GPtrArray *payload; /* the bytes that follow the reply, or NULL */
	void (*done)(void *data);
	void *data;
	struct live_recording *live_recording; /* attached if the call is a `record` */
	struct subscriber *subscriber;         /* likewise for a `subscribe` */

	struct dispatcher *dispatcher;
	struct work work;
	struct pending_capture capture;
	struct history_dump *dump;
};

/* True if the call has been answered. Otherwise `done` is called later, and the job must last until
 * then. */
bool dispatcher_run(struct dispatcher *dispatcher, struct pending_call *pending);

void pending_call_finish(struct pending_call *pending);
