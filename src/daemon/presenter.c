#include "daemon/presenter.h"

#include "base/log.h"
#include "daemon/systemd_service.h"
#include "engine/change_settings.h"
#include "output/device.h"
#include "output/quality.h"
#include "output/timer.h"

enum { TIMED_FRAMES = 120 };

struct recent_times {
	nanoseconds times[TIMED_FRAMES];
	int64_t count;
};

/* A batch of requests, summed to give their mean arrival time. */
struct arrivals {
	nanoseconds first, sum_after_first;
	int count;
};

struct presenter {
	struct engine *engine;
	struct events *events;
	struct device *device;
	struct output *output; /* The device owns it. */
	struct console *console;
	bool console_lock_decided;

	struct event *sleep_timer;
	nanoseconds last_activity, sleep_after;

	struct view view;      /* It is empty between frames, so that it keeps no texture alive. */
	GQueue captures;       /* These wait for the presented frame. */
	GQueue sized_captures; /* Each of these needs a picture of its own. */

	int64_t frames;
	struct frame_cost cost;
	struct recent_times drawing, latency; /* Latency is from a request to the screen. */
	struct arrivals waiting, in_flight;

	/* What was last logged, so that a lasting state is logged once. */
	char *summary;
	bool software_reported;
};

static void note_time(struct recent_times *recent, nanoseconds time)
{
	recent->times[recent->count++ % TIMED_FRAMES] = time;
}

/* With no screen there are no frames, so requests that have waited over 10 s are not timed. */
static void note_arrival(struct arrivals *waiting, nanoseconds now)
{
	if (waiting->count == 0 || now - waiting->first > 10 * SECOND)
		*waiting = (struct arrivals){now};
	waiting->sum_after_first += now - waiting->first;
	waiting->count++;
}

/* While the screen is missing or asleep, only captures are worth drawing. */
static bool is_enabled(const struct output_status *status)
{
	return status->state == OUTPUT_STATE_ACTIVE || status->state == OUTPUT_STATE_HEADLESS;
}

/* Trails and blur need their ticks even if nothing is drawn. If those were left until a capture,
 * the tick budget might not cover them all. */
static bool wants_frame(const struct presenter *presenter)
{
	const struct output_status status = output_status(presenter->output);
	return is_enabled(&status) && engine_wants_frame(presenter->engine) &&
	       (!status.on_demand || engine_keeps_history(presenter->engine));
}

/* Locks the console once there is a picture, and keeps it locked while the screen is missing. The
 * keyboard is needed before that to find faults, and beside a desktop to switch back to it. */
static void update_console_lock(struct presenter *presenter)
{
	const struct display_options *options = engine_display(presenter->engine);
	if (!options->lock_console || options->output == OUTPUT_HEADLESS) {
		presenter->console_lock_decided = false;
		console_set_locked(presenter->console, false);
	} else if (!presenter->console_lock_decided && presenter->device->shown) {
		presenter->console_lock_decided = true;
		console_set_locked(presenter->console, !service_desktop_runs());
	}
}

static void on_sleep_due(evutil_socket_t fd, short events, void *data)
{
	const struct presenter *presenter = data;
	const nanoseconds left = presenter->last_activity + presenter->sleep_after - monotonic_now();

	if (left > 0)
		timer_start(presenter->sleep_timer, left);
	else if (presenter->sleep_after > 0)
		device_set_asleep(presenter->device, true);
}

/* A running timer is not restarted, which keeps a stream of poses cheap. It checks when it
 * fires. */
void presenter_wake(struct presenter *presenter)
{
	const nanoseconds after = from_seconds(engine_display(presenter->engine)->sleep_after);

	presenter->last_activity = presenter->engine->host_now;
	if (presenter->frames)
		note_arrival(&presenter->waiting, presenter->last_activity);
	if (after > 0 &&
	    (after != presenter->sleep_after || !evtimer_pending(presenter->sleep_timer, NULL)))
		timer_start(presenter->sleep_timer, after);
	presenter->sleep_after = after;
	device_set_asleep(presenter->device, false);
}

void presenter_update(struct presenter *presenter)
{
	device_configure(presenter->device, engine_display(presenter->engine));
	update_console_lock(presenter);
	if (presenter->captures.length || presenter->sized_captures.length)
		output_schedule_early(presenter->output);
	else if (wants_frame(presenter))
		output_schedule(presenter->output);
}

void presenter_capture(struct presenter *presenter, struct pending_capture *capture)
{
	g_queue_push_tail(capture->size.width ? &presenter->sized_captures : &presenter->captures,
	                  capture);
	output_schedule_early(presenter->output);
}

static void finish_capture(const struct presenter *presenter, struct pending_capture *capture)
{
	capture->time = presenter->engine->now;
	capture->done(capture->data);
}

/* One readback serves all the captures that wait for the presented frame. */
static void share_picture(struct presenter *presenter, struct picture picture,
                          const struct error *error)
{
	for (struct pending_capture *capture; (capture = g_queue_pop_head(&presenter->captures));) {
		capture->picture = picture;
		if (picture.pixels)
			g_bytes_ref(picture.pixels);
		else
			capture->error = *error;
		finish_capture(presenter, capture);
	}
	g_bytes_unref(picture.pixels);
}

/* A failed frame is reported through the output's status, and a failed capture to its client. */
static void draw_frame(struct presenter *presenter, bool present, bool read, nanoseconds start)
{
	struct view *view = &presenter->view;
	struct picture picture = {0};
	struct frame_cost cost;
	struct error error;

	engine_build_view(presenter->engine, presenter->engine->picture, view);
	if (!present) {
		output_capture(presenter->output, view, &picture, &error);
	} else if (output_draw(presenter->output, view, &cost, read ? &picture : NULL, &error)) {
		presenter->cost = cost;
		presenter->frames++;
		note_time(&presenter->drawing, monotonic_now() - start);
	}
	view_clear(view);
	share_picture(presenter, picture, &error);
}

static void take_sized_capture(struct presenter *presenter, struct pending_capture *capture)
{
	struct view view = {0};

	engine_build_view(presenter->engine, capture->size, &view);
	device_capture(presenter->device, &view, &capture->picture, &capture->error);
	view_finish(&view);
	finish_capture(presenter, capture);
}

static void on_frame(void *data, bool stale)
{
	struct presenter *presenter = data;
	const nanoseconds start = monotonic_now();

	engine_set_time(presenter->engine, start);

	const struct output_status status = output_status(presenter->output);
	const bool changed = engine_begin_frame(presenter->engine) || stale;
	const bool read = presenter->captures.length;
	const bool present = status.on_demand ? read : changed && is_enabled(&status);

	/* A frame on demand waits for a capture, so it says nothing about latency. */
	presenter->in_flight = status.on_demand ? (struct arrivals){0} : presenter->waiting;
	presenter->waiting.count = 0;
	if (present || read)
		draw_frame(presenter, present, read, start);

	/* Each sized capture renders the scene again, so a frame takes one at most. */
	if (presenter->sized_captures.length)
		take_sized_capture(presenter, g_queue_pop_head(&presenter->sized_captures));
	presenter_update(presenter);
}

static void on_shown(void *data, nanoseconds when)
{
	struct presenter *presenter = data;
	const struct arrivals *shown = &presenter->in_flight;
	if (shown->count)
		note_time(&presenter->latency, when - shown->first - shown->sum_after_first / shown->count);
}

static void append_savings(GString *text, const char *purpose, unsigned savings)
{
	g_autofree char *list = quality_describe(savings);
	if (list)
		g_string_append_printf(text, "; %s, with %s", purpose, list);
}

static char *summarize(const struct presenter *presenter, const struct output_status *status)
{
	const struct size size = status->viewport.size, asked = engine_display(presenter->engine)->size;

	if (status->state == OUTPUT_STATE_WAITING)
		return g_strdup_printf("waiting for a screen: %s", status->reason);
	if (status->state == OUTPUT_STATE_ASLEEP)
		return g_strdup_printf("asleep on %s until a client changes something", status->connector);
	if (status->error && !status->drawn)
		return g_strdup_printf("cannot draw: %s", status->error);

	GString *text = g_string_new(NULL);
	if (status->state == OUTPUT_STATE_HEADLESS)
		g_string_printf(text, "headless at %dx%d", size.width, size.height);
	else
		g_string_printf(text, "showing %dx%d at %.4g Hz on %s of %s, drawn by %s", size.width,
		                size.height, status->refresh, status->connector, status->device,
		                status->renderer);
	if (asked.width && !size_equal(asked, size))
		g_string_append(text, "; the screen has no mode of the configured size");
	append_savings(text, "to fit in GPU memory", status->for_memory);
	append_savings(text, "to keep up", status->for_speed);
	if (status->error)
		g_string_append_printf(text, "; a draw is refused: %s", status->error);
	return g_string_free(text, false);
}

static int priority_of(const struct output_status *status)
{
	if (status->error)
		return LOG_ERR;
	return status->state == OUTPUT_STATE_WAITING || status->for_memory ? LOG_WARNING : LOG_INFO;
}

static json_object *describe_output(const struct output_status *status)
{
	static const char *const state_names[] = {"active", "waiting", "headless", "asleep"};
	json_object *output = json_object_new_object();

	json_put_string(output, "state", state_names[status->state]);
	json_put_integer(output, "width", status->viewport.size.width);
	json_put_integer(output, "height", status->viewport.size.height);
	json_put_integer(output, "rotate", 90 * (int64_t)status->viewport.quarter_turns);
	json_put_number(output, "refresh", round(status->refresh * 1000) / 1000);
	json_put_string(output, "device", status->device);
	json_put_string(output, "connector", status->connector);
	json_put(output, "software", json_object_new_boolean(status->software));
	json_put_string(output, "reason", status->reason);
	json_put_string(output, "error", status->error);

	g_autofree char *savings = quality_describe(status->for_speed | status->for_memory);
	json_put_string(output, "reduced", savings);
	json_put(output, "low_gpu_memory", json_object_new_boolean(status->for_memory != 0));
	return output;
}

static void on_output_changed(void *data)
{
	struct presenter *presenter = data;
	const struct output_status status = output_status(presenter->output);
	char *summary = summarize(presenter, &status);

	engine_resize(presenter->engine, status.viewport.size);
	if (g_strcmp0(summary, presenter->summary) != 0) {
		log_line(priority_of(&status), "%s", summary);
		service_describe(summary);
		events_publish_display(presenter->events, describe_output(&status));
	}
	g_free(presenter->summary);
	presenter->summary = summary;

	if (status.software && !presenter->software_reported)
		log_warning("the screen is drawn in software, which is slow; see `ringside doctor`");
	presenter->software_reported |= status.software;
	update_console_lock(presenter);
}

static void on_card_changed(int fd)
{
	service_store(STORED_CARD, fd);
}

struct presenter *presenter_create(struct event_base *loop, struct engine *engine,
                                   struct events *events, struct console *console,
                                   struct error *error)
{
	struct presenter *presenter = g_new0(struct presenter, 1);

	presenter->engine = engine;
	presenter->events = events;
	presenter->console = console;
	presenter->sleep_timer = evtimer_new(loop, on_sleep_due, presenter);
	presenter->device = device_create(loop, engine_display(engine), service_inherit(STORED_CARD),
	                                  on_card_changed, error);
	if (!presenter->device ||
	    !engine_check_shaders(engine, device_check_shader, presenter->device, error)) {
		presenter_destroy(presenter);
		return NULL;
	}

	presenter->output = presenter->device->output;
	output_set_listener(presenter->output,
	                    (struct output_listener){on_frame, on_shown, on_output_changed, presenter});
	on_output_changed(presenter);
	presenter_wake(presenter);
	return presenter;
}

void presenter_destroy(struct presenter *presenter)
{
	if (!presenter)
		return;
	device_destroy(presenter->device);
	event_free(presenter->sleep_timer);
	view_finish(&presenter->view);
	g_queue_clear(&presenter->captures);
	g_queue_clear(&presenter->sized_captures);
	g_free(presenter->summary);
	g_free(presenter);
}

static void put_milliseconds(json_object *object, const char *key, nanoseconds time)
{
	json_put_number(object, key, round((double)time / 1000) / 1000);
}

static void describe_times(const struct recent_times *recent, json_object *object,
                           const char *mean_key, const char *worst_key)
{
	const int count = (int)MIN(recent->count, TIMED_FRAMES);
	nanoseconds total = 0, worst = 0;

	for (int i = 0; i < count; i++) {
		total += recent->times[i];
		worst = MAX(worst, recent->times[i]);
	}
	put_milliseconds(object, mean_key, total / MAX(count, 1));
	put_milliseconds(object, worst_key, worst);
}

static void describe_memory(const struct presenter *presenter, json_object *memory)
{
	const struct gpu *gpu = presenter->device->gpu;
	const int64_t used = memory_used(MEMORY_FIXED) + memory_used(MEMORY_TEXTURES);

	json_put_integer(memory, "budget", presenter->engine->world->scene.limits.budget / MIB);
	json_put_number(memory, "used", round(1000.0 * (double)used / MIB) / 1000);
	json_put_integer(memory, "textures", resource_count(RESOURCE_TEXTURE));
	json_put_integer(memory, "meshes", resource_count(RESOURCE_MESH));
	json_put_integer(memory, "programs", gpu ? renderer_program_count(gpu->renderer) : 0);
	json_put_integer(memory, "models", resource_count(RESOURCE_MODEL));
}

void presenter_describe(const struct presenter *presenter, json_object *reply)
{
	const struct output_status status = output_status(presenter->output);

	json_put(reply, "output", describe_output(&status));
	json_put_string(reply, "renderer", status.renderer);
	json_put_integer(reply, "frames", presenter->frames);
	json_put_integer(reply, "draw_calls", presenter->cost.draw_calls);
	json_put_integer(reply, "triangles", presenter->cost.triangles);
	json_put_number(reply, "redrawn", round(1000.0 * presenter->cost.redrawn) / 1000);
	json_put_integer(reply, "missed", status.missed);

	json_object *timings = json_put_object(reply, "timings");
	describe_times(&presenter->drawing, timings, "frame_ms", "worst_frame_ms");
	if (presenter->latency.count)
		describe_times(&presenter->latency, timings, "latency_ms", "worst_latency_ms");
	if (status.lead)
		put_milliseconds(timings, "lead_ms", status.lead);
	describe_memory(presenter, json_put_object(reply, "memory"));
}

void presenter_prune(struct presenter *presenter)
{
	output_prune(presenter->output);
}
