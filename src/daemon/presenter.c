#include "daemon/presenter.h"

#include "base/log.h"
#include "daemon/systemd_notify.h"
#include "daemon/timings.h"
#include "engine/change_settings.h"
#include "output/frame_clock.h"
#include "output/output.h"
#include "output/quality.h"
#include "output/timer.h"

struct presenter {
	struct engine *engine;
	struct output *output;
	struct console *console;
	bool console_settled;

	struct event *sleep_timer;
	nanoseconds last_activity, sleep_after;

	GQueue captures;
	void (*watcher)(const struct presenter *presenter, void *data);
	void *watcher_data;

	int64_t frames;
	struct frame_cost cost;
	struct timings timings;

	/* What was last logged, so that a lasting state is logged once. */
	char *situation;
	bool software_reported;
};

/* While the screen is missing or asleep, only captures are worth drawing. */
static bool output_is_watched(const struct presenter *presenter)
{
	const enum output_state state = output_facts(presenter->output).state;
	return state == OUTPUT_STATE_ACTIVE || state == OUTPUT_STATE_HEADLESS;
}

/* Locks the console once there is a picture, and keeps it locked while the screen is missing. The
 * keyboard is needed before that to find faults, and beside a desktop to switch back to it. */
static void guard_console(struct presenter *presenter)
{
	const struct display_options *options = engine_display(presenter->engine);
	if (!options->lock_console || options->output == OUTPUT_HEADLESS) {
		presenter->console_settled = false;
		console_set_locked(presenter->console, false);
	} else if (!presenter->console_settled && output_facts(presenter->output).shown) {
		presenter->console_settled = true;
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
		output_set_asleep(presenter->output, true);
}

/* A running timer is not restarted, which keeps a stream of poses cheap. It checks when it
 * fires. */
void presenter_wake(struct presenter *presenter)
{
	const nanoseconds after = from_seconds(engine_display(presenter->engine)->sleep_after);

	presenter->last_activity = presenter->engine->host_now;
	if (presenter->frames)
		timings_note_request(&presenter->timings, presenter->last_activity);
	if (after > 0 &&
	    (after != presenter->sleep_after || !evtimer_pending(presenter->sleep_timer, NULL)))
		timer_start(presenter->sleep_timer, after);
	presenter->sleep_after = after;
	output_set_asleep(presenter->output, false);
}

void presenter_update(struct presenter *presenter)
{
	output_configure(presenter->output, engine_display(presenter->engine));
	guard_console(presenter);
	if (presenter->captures.length)
		output_hurry(presenter->output);
	else if (output_is_watched(presenter) && engine_wants_frame(presenter->engine))
		output_schedule(presenter->output);
}

void presenter_capture(struct presenter *presenter, struct pending_capture *capture)
{
	g_queue_push_tail(&presenter->captures, capture);
	output_hurry(presenter->output);
}

static int compare_to_presented(const void *capture, const void *unused)
{
	return ((const struct pending_capture *)capture)->size.width;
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
	for (GList *link;
	     (link = g_queue_find_custom(&presenter->captures, NULL, compare_to_presented));) {
		struct pending_capture *capture = link->data;
		g_queue_delete_link(&presenter->captures, link);
		capture->picture = picture;
		if (picture.pixels)
			g_bytes_ref(picture.pixels);
		else
			capture->error = *error;
		finish_capture(presenter, capture);
	}
	g_bytes_unref(picture.pixels);
}

/* A failed frame is reported through the output's facts, and a failed capture to its client. */
static void draw_frame(struct presenter *presenter, bool present, bool read, nanoseconds start)
{
	const struct scene *scene = engine_scene(presenter->engine);
	struct picture picture = {0};
	struct frame_cost cost;
	struct error error;

	if (!present) {
		output_capture(presenter->output, scene, &picture, &error);
	} else if (output_draw(presenter->output, scene, &cost, read ? &picture : NULL, &error)) {
		presenter->cost = cost;
		presenter->frames++;
		timings_note_drawing(&presenter->timings, monotonic_now() - start);
	}
	share_picture(presenter, picture, &error);
}

/* A framing camera fits the capture's aspect ratio, not the screen's. */
static void take_sized_capture(struct presenter *presenter, struct pending_capture *capture)
{
	const struct size usual = presenter->engine->picture;

	engine_resize(presenter->engine, capture->size);
	output_snapshot(presenter->output, engine_scene(presenter->engine), capture->size,
	                &capture->picture, &capture->error);
	engine_resize(presenter->engine, usual);
	finish_capture(presenter, capture);
}

static void on_frame(void *data, bool stale)
{
	struct presenter *presenter = data;
	const nanoseconds start = monotonic_now();

	engine_set_time(presenter->engine, start);
	timings_begin_frame(&presenter->timings);
	const bool present =
		(engine_begin_frame(presenter->engine) || stale) && output_is_watched(presenter);
	const bool read = g_queue_find_custom(&presenter->captures, NULL, compare_to_presented);
	if (present || read)
		draw_frame(presenter, present, read, start);

	/* Each sized capture renders the scene again, so a frame takes one at most. */
	if (presenter->captures.length)
		take_sized_capture(presenter, g_queue_pop_head(&presenter->captures));
	presenter_update(presenter);
}

static void on_shown(void *data, nanoseconds when)
{
	timings_note_shown(&((struct presenter *)data)->timings, when);
}

static void append_savings(GString *text, const char *purpose, unsigned savings)
{
	g_autofree char *list = quality_describe(savings);
	if (list)
		g_string_append_printf(text, "; %s, with %s", purpose, list);
}

static char *describe_situation(const struct presenter *presenter, const struct output_facts *facts)
{
	const struct size size = facts->viewport.size, asked = engine_display(presenter->engine)->size;

	if (facts->state == OUTPUT_STATE_WAITING)
		return g_strdup_printf("waiting for a screen: %s", facts->reason);
	if (facts->state == OUTPUT_STATE_ASLEEP)
		return g_strdup_printf("asleep on %s until a client changes something", facts->connector);
	if (facts->error && !facts->drawn)
		return g_strdup_printf("cannot draw: %s", facts->error);

	GString *text = g_string_new(NULL);
	if (facts->state == OUTPUT_STATE_HEADLESS)
		g_string_printf(text, "headless at %dx%d", size.width, size.height);
	else
		g_string_printf(text, "showing %dx%d at %.4g Hz on %s of %s, drawn by %s", size.width,
		                size.height, facts->refresh, facts->connector, facts->device,
		                facts->renderer);
	if (asked.width && !size_equal(asked, size))
		g_string_append(text, "; the screen has no mode of the configured size");
	append_savings(text, "to fit in GPU memory", facts->for_memory);
	append_savings(text, "to keep up", facts->for_speed);
	if (facts->error)
		g_string_append_printf(text, "; a draw is refused: %s", facts->error);
	return g_string_free(text, false);
}

static int priority_of(const struct output_facts *facts)
{
	if (facts->error)
		return LOG_ERR;
	return facts->state == OUTPUT_STATE_WAITING || facts->for_memory ? LOG_WARNING : LOG_INFO;
}

static void on_output_changed(void *data)
{
	struct presenter *presenter = data;
	const struct output_facts facts = output_facts(presenter->output);
	char *situation = describe_situation(presenter, &facts);

	engine_resize(presenter->engine, facts.viewport.size);
	if (g_strcmp0(situation, presenter->situation) != 0) {
		log_line(priority_of(&facts), "%s", situation);
		service_describe(situation);
		if (presenter->watcher)
			presenter->watcher(presenter, presenter->watcher_data);
	}
	g_free(presenter->situation);
	presenter->situation = situation;

	if (facts.software && !presenter->software_reported)
		log_warning("the screen is drawn in software, which is slow; see `ringside doctor`");
	presenter->software_reported |= facts.software;
	guard_console(presenter);
}

static void on_card_changed(int fd)
{
	if (fd >= 0)
		service_store(STORED_CARD, fd);
	else
		service_discard(STORED_CARD);
}

void presenter_watch(struct presenter *presenter,
                     void (*changed)(const struct presenter *presenter, void *data), void *data)
{
	presenter->watcher = changed;
	presenter->watcher_data = data;
}

static bool check_shader(const struct material *material, void *output, struct error *error)
{
	return output_check_shader(output, material, error);
}

struct presenter *presenter_create(struct event_base *loop, struct engine *engine,
                                   struct console *console, struct error *error)
{
	struct presenter *presenter = g_new0(struct presenter, 1);
	const struct output_listener listener = {on_frame, on_shown, on_output_changed, on_card_changed,
	                                         presenter};

	presenter->engine = engine;
	presenter->console = console;
	presenter->sleep_timer = evtimer_new(loop, on_sleep_due, presenter);
	presenter->output =
		output_create(loop, engine_display(engine), service_inherit(STORED_CARD), listener, error);
	if (!presenter->output ||
	    !engine_check_shaders(engine, check_shader, presenter->output, error)) {
		presenter_destroy(presenter);
		return NULL;
	}

	on_output_changed(presenter);
	presenter_wake(presenter);
	return presenter;
}

void presenter_destroy(struct presenter *presenter)
{
	if (!presenter)
		return;
	output_destroy(presenter->output);
	event_free(presenter->sleep_timer);
	g_queue_clear(&presenter->captures);
	g_free(presenter->situation);
	g_free(presenter);
}

void presenter_describe(const struct presenter *presenter, json_object *status)
{
	const struct output_facts facts = output_facts(presenter->output);
	json_object *output = json_put_object(status, "output");

	json_put_string(output, "state", output_state_names[facts.state]);
	json_put_integer(output, "width", facts.viewport.size.width);
	json_put_integer(output, "height", facts.viewport.size.height);
	json_put_integer(output, "rotate", 90 * (int64_t)facts.viewport.quarter_turns);
	json_put_number(output, "refresh", round(facts.refresh * 1000) / 1000);
	json_put_string(output, "device", facts.device);
	json_put_string(output, "connector", facts.connector);
	json_object_object_add(output, "software", json_object_new_boolean(facts.software));
	json_put_string(output, "reason", facts.reason);
	json_put_string(output, "error", facts.error);

	g_autofree char *savings = quality_describe(facts.for_speed | facts.for_memory);
	json_put_string(output, "reduced", savings);
	json_object_object_add(output, "low_gpu_memory",
	                       json_object_new_boolean(facts.for_memory != 0));

	json_put_string(status, "renderer", facts.renderer);
	json_put_integer(status, "frames", presenter->frames);
	json_put_integer(status, "draw_calls", presenter->cost.draw_calls);
	json_put_integer(status, "triangles", presenter->cost.triangles);
	json_put_integer(status, "missed", facts.missed);

	json_object *timings = json_put_object(status, "timings");
	timings_describe(&presenter->timings, timings);
	if (facts.lead)
		json_put_milliseconds(timings, "lead_ms", facts.lead);
}

int presenter_program_count(const struct presenter *presenter)
{
	return output_facts(presenter->output).programs;
}

void presenter_prune(struct presenter *presenter)
{
	output_prune(presenter->output);
}
