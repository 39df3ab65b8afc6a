#include "daemon/dispatcher.h"

#include "base/log.h"
#include "base/spool.h"
#include "daemon/systemd_service.h"
#include "output/timer.h"

#define TRIM_DELAY SECOND
#define LOG_WINDOW (10 * SECOND)
enum { LOGS_PER_WINDOW = 5 };

/* So many repeats share one timestamp. More would let slow ones overrun their client's turn. */
enum { REPEATS_PER_BATCH = 16 };

void pending_call_finish(struct pending_call *pending)
{
	call_finish(&pending->call);
	g_clear_pointer(&pending->payload, g_ptr_array_unref);
	history_dump_destroy(pending->dump);
	g_bytes_unref(pending->capture.picture.pixels);
}

static void log_refusal(struct dispatcher *dispatcher, const struct error *error)
{
	const nanoseconds now = monotonic_now();
	if (now >= dispatcher->log_window_end) {
		dispatcher->log_window_end = now + LOG_WINDOW;
		dispatcher->logged_in_window = 0;
	}
	if (dispatcher->logged_in_window < LOGS_PER_WINDOW)
		log_warning("refused a request: %s%s", error->message,
		            ++dispatcher->logged_in_window == LOGS_PER_WINDOW
		                ? " (more are only counted, for a while)"
		                : "");
}

static void conclude_reload(struct dispatcher *dispatcher, const struct error *error)
{
	if (error->code == ERROR_NONE)
		log_info("reloaded");
	else
		log_error("kept the running scene: %s", error->message);
	if (--dispatcher->reloads_running == 0)
		service_notify("READY=1");
}

static void conclude(struct pending_call *pending)
{
	struct dispatcher *dispatcher = pending->dispatcher;
	const struct call *call = &pending->call;
	const bool failed = call->error.code != ERROR_NONE, changed = !failed && call->command->changes;

	dispatcher->refused += failed;
	if (call->loading.source)
		conclude_reload(dispatcher, &call->error);
	else if (failed)
		log_refusal(dispatcher, &call->error);

	if (changed) {
		recorder_note(dispatcher->recorder, call);
		recovery_note_change(dispatcher->recovery);
		if (!call->is_empty)
			presenter_wake(dispatcher->presenter);
	}
	if (call->loading.done || (changed && !call->command->quiet))
		timer_start_if_idle(dispatcher->trim_timer, TRIM_DELAY);
	if (call->loading.source)
		error_screen_note_reload(dispatcher->error_screen, &call->error);
}

static void encode(void *data)
{
	struct pending_call *pending = data;
	GBytes *encoded = picture_encode(&pending->capture.picture, pending->call.capture.format,
	                                 &pending->call.error);

	pending->payload = bytes_array_new();
	if (encoded)
		g_ptr_array_add(pending->payload, encoded);
}

static void on_encoded(void *data)
{
	struct pending_call *pending = data;
	json_object *reply = call_reply(&pending->call);

	json_put_integer(reply, "width", pending->capture.picture.size.width);
	json_put_integer(reply, "height", pending->capture.picture.size.height);
	json_put_number(reply, "time", to_seconds(pending->capture.time));
	json_put_integer(reply, "bytes",
	                 pending->payload ? (int64_t)bytes_array_size(pending->payload) : 0);
	conclude(pending);
	pending->done(pending->data);
}

/* A failed capture also goes through a worker, so that its client's next request runs from the loop
 * and not in mid-frame. */
static void on_capture(void *data)
{
	struct pending_call *pending = data;
	pending->call.error = pending->capture.error;

	/* Recordings note the time of each capture, so that it can be drawn again. */
	recorder_note(pending->dispatcher->recorder, &pending->call);
	workers_submit(pending->dispatcher->workers, pending->capture.picture.pixels ? encode : NULL,
	               on_encoded, pending);
}

static void write_dump(void *data)
{
	struct pending_call *pending = data;
	pending->payload = history_dump_write(pending->dump, &pending->call.error);
}

static void on_dump_written(void *data)
{
	struct pending_call *pending = data;
	if (!pending->payload) {
		recorder_detach(pending->dispatcher->recorder, pending->live_recording);
		conclude(pending);
	} else if (pending->call.need == NEED_HISTORY) {
		history_dump_describe(pending->dump, call_reply(&pending->call));
		json_put_integer(call_reply(&pending->call), "bytes",
		                 (int64_t)bytes_array_size(pending->payload));
	}
	pending->done(pending->data);
}

static void describe(const struct dispatcher *dispatcher, json_object *status)
{
	presenter_describe(dispatcher->presenter, status);
	json_put_string(status, "config_error", error_screen_message(dispatcher->error_screen));
	json_put_integer(status, "clients", dispatcher->clients.length);
	json_put_integer(status, "requests", dispatcher->requests);
	json_put_integer(status, "refused", dispatcher->refused);
}

static bool advance(struct pending_call *pending);

static void load(void *data)
{
	call_load(&((struct pending_call *)data)->call);
}

static void on_loaded(void *data)
{
	struct pending_call *pending = data;
	if (advance(pending))
		pending->done(pending->data);
}

static bool advance(struct pending_call *pending)
{
	struct dispatcher *dispatcher = pending->dispatcher;

	engine_set_time(dispatcher->engine, monotonic_now());
	switch (call_run(&pending->call, dispatcher->engine)) {
	case NEED_FILES:
		if (pending->call.loading.source && dispatcher->reloads_running++ == 0)
			service_notify("RELOADING=1");
		workers_submit(dispatcher->workers, load, on_loaded, pending);
		return false;
	case NEED_PICTURE:
		pending->capture = (struct pending_capture){
			.size = pending->call.capture.size, .done = on_capture, .data = pending};
		presenter_capture(dispatcher->presenter, &pending->capture);
		return false;
	case NEED_HISTORY:
	case NEED_LIVE_RECORDING:
		pending->dump = pending->call.need == NEED_HISTORY
		                    ? recorder_history(dispatcher->recorder)
		                    : recorder_attach(dispatcher->recorder, pending->live_recording);
		workers_submit(dispatcher->workers, write_dump, on_dump_written, pending);
		return false;
	case NEED_EVENTS:
		pending->subscriber->events = pending->call.events;
		events_subscribe(dispatcher->events, pending->subscriber);
		break;
	case NEED_STATUS:
		describe(dispatcher, call_reply(&pending->call));
		break;
	case NEED_NOTHING:
		break;
	}
	presenter_update(dispatcher->presenter);
	events_update(dispatcher->events);
	conclude(pending);
	return true;
}

bool dispatcher_run(struct dispatcher *dispatcher, struct pending_call *pending)
{
	pending->dispatcher = dispatcher;
	dispatcher->requests++;
	error_screen_filter(dispatcher->error_screen, &pending->call);
	return advance(pending);
}

static bool run_repeat(struct dispatcher *dispatcher, struct wire *wire,
                       const struct repeat *repeat, const struct bindings *bindings)
{
	struct binding *binding = call_repeat(repeat, bindings, dispatcher->engine);
	if (!binding)
		return false;

	dispatcher->requests++;
	recorder_note_repeat(dispatcher->recorder, repeat, binding);
	wire_skip_repeat(wire, repeat);
	return true;
}

bool dispatcher_run_repeats(struct dispatcher *dispatcher, struct wire *wire,
                            const struct bindings *bindings)
{
	struct repeat repeat;
	if (!wire_peek_repeat(wire, &repeat))
		return false;

	engine_set_time(dispatcher->engine, monotonic_now());
	if (!run_repeat(dispatcher, wire, &repeat, bindings))
		return false;
	for (int count = 1; count < REPEATS_PER_BATCH; count++)
		if (!wire_peek_repeat(wire, &repeat) || !run_repeat(dispatcher, wire, &repeat, bindings))
			break;

	presenter_update(dispatcher->presenter);
	events_update(dispatcher->events);
	recovery_note_change(dispatcher->recovery);
	presenter_wake(dispatcher->presenter);
	return true;
}
