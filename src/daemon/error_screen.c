#include "daemon/error_screen.h"

#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "daemon/dispatcher.h"
#include "daemon/systemd_service.h"
#include "engine/change_settings.h"
#include "load/text/shaping.h"
#include "output/timer.h"

#define RETRY_DELAY (2 * SECOND)

/* The text is laid out once, at this size, and the overlay's `fit` scales it to any screen. Lines
 * of this length can still be read on a panel 320 pixels wide. */
#define FONT_SIZE 24
enum { WIDTH = 22 * FONT_SIZE, MARGIN = FONT_SIZE };

struct error_screen {
	struct dispatcher *dispatcher;

	struct error cause; /* Its code is ERROR_NONE once the config has loaded. */
	bool hidden;        /* Someone has pressed Esc for the console. */

	/* Retries bypass the dispatcher, which would count them, log them and tell systemd of each. */
	struct event *retry_timer;
	struct call retry;
};

/* A reload drops sections that claim to come from a file, and keeps those of clients. */
static const struct origin own_origin = {.file = "<error>"};

static char *compose(const char *message, bool offer_console)
{
	g_autofree char *cause = g_strdup(message);

	text_make_printable(cause);
	return g_strconcat("Ringside cannot load its config\n\n", cause,
	                   "\n\nThe scene starts as soon as this is mended.",
	                   offer_console ? "\nPress Esc for the console." : "", NULL);
}

/* Returns the size that the text takes when it is wrapped. */
static struct size measure(const char *text)
{
	struct error unused;
	struct font_runs runs;
	if (!font_default(&unused))
		return (struct size){WIDTH, WIDTH};

	font_runs_init(&runs, text, NULL);
	const struct shaped_text shaped =
		shape_text(&runs, FONT_SIZE, ALIGN_LEFT, (struct size){WIDTH, LIMIT_PICTURE_SIDE});
	g_free(shaped.glyphs.items);
	font_runs_finish(&runs);
	return shaped.size;
}

/* The value is given as a client's would be, so a backslash in it is no escape. */
static void assign(struct settings *settings, const char *title, const char *key, const char *value)
{
	const struct section *old = settings_find(settings, title);
	struct section *section = old ? section_copy(old) : section_create(title, own_origin);
	struct error unused;

	section->origin = own_origin;
	section_assign(section, key, value, (struct origin){0}, &unused);
	settings_put(settings, section);
}

/* Returns settings for the screen that the broken config asks for, as far as it can be read. */
static struct settings *create_settings(const struct source *source, const char *message,
                                        bool offer_console)
{
	struct settings *salvaged = source_salvage(source), *settings = settings_create();
	g_autofree char *text = compose(message, offer_console);
	const struct size size = measure(text);
	const struct size picture = {size.width * 11 / 10 + MARGIN, size.height * 11 / 10 + MARGIN};
	g_autofree char *room = g_strdup_printf("%dx%d", picture.width, picture.height);
	/* The box leaves a margin for overscan, and some slack for letters whose size is rounded up. */
	g_autofree char *box = g_strdup_printf("%d %d", size.width, picture.height * 93 / 100);

	settings_put(settings, section_ref(settings_find(salvaged, "display")));
	settings_destroy(salvaged);

	assign(settings, "display", "sleep_after", "never");
	/* Otherwise keys would reach a login prompt that the picture hides. */
	assign(settings, "display", "lock_console", "true");
	assign(settings, "render", "background", "#400000");
	assign(settings, "render", "antialias", "off");
	assign(settings, "overlay error", "text", text);
	assign(settings, "overlay error", "font_size", G_STRINGIFY(FONT_SIZE));
	assign(settings, "overlay error", "align", "left");
	assign(settings, "overlay error", "anchor", "center");
	assign(settings, "overlay error", "size", box);
	assign(settings, "overlay error", "fit", room);
	return settings;
}

const char *error_screen_message(const struct error_screen *screen)
{
	return screen && screen->cause.code != ERROR_NONE ? screen->cause.message : NULL;
}

static bool update_engine(const struct error_screen *screen)
{
	struct engine *engine = screen->dispatcher->engine;
	struct settings *settings =
		create_settings(engine->source, screen->cause.message, screen->dispatcher->console);
	struct error unused;

	/* Headless output releases the screen. */
	if (screen->hidden)
		assign(settings, "display", "output", "headless");
	return engine_reload(engine, settings, &unused);
}

static void report(const struct error_screen *screen)
{
	g_autofree char *fault = g_strconcat("cannot load the config: ", screen->cause.message, NULL);
	log_error("%s", fault);
	service_set_fault(fault);
}

static void on_escape(void *data)
{
	struct error_screen *screen = data;
	screen->hidden = true;
	update_engine(screen);
	presenter_update(screen->dispatcher->presenter);
}

/* The history starts afresh, so that it begins with the state that was restored. */
static void start_real_scene(struct error_screen *screen)
{
	struct dispatcher *dispatcher = screen->dispatcher;

	log_info("the config has loaded");
	evtimer_del(screen->retry_timer);
	console_unwatch_escape(screen->dispatcher->console);
	service_set_fault(NULL);

	dispatcher->recovery =
		recovery_create(dispatcher->loop, dispatcher->engine, dispatcher->workers);
	recorder_destroy(dispatcher->recorder);
	dispatcher->recorder = recorder_create(dispatcher->loop, dispatcher->engine);
	presenter_wake(dispatcher->presenter);
	events_update(dispatcher->events);
}

void error_screen_note_reload(struct error_screen *screen, const struct error *error)
{
	const char *message = error_screen_message(screen);
	if (!message || (error->code != ERROR_NONE && !strcmp(message, error->message)))
		return;

	screen->cause = *error;
	if (error->code == ERROR_NONE) {
		start_real_scene(screen);
	} else {
		report(screen);
		update_engine(screen);
	}
	presenter_update(screen->dispatcher->presenter);
}

static void load(void *data)
{
	call_load(&((struct error_screen *)data)->retry);
}

static void finish_retry(struct error_screen *screen)
{
	call_finish(&screen->retry);
	screen->retry = (struct call){0};
}

static void on_loaded(void *data)
{
	struct error_screen *screen = data;

	engine_set_time(screen->dispatcher->engine, monotonic_now());
	call_run(&screen->retry, screen->dispatcher->engine);
	error_screen_note_reload(screen, &screen->retry.error);
	finish_retry(screen);
	if (error_screen_message(screen))
		timer_start(screen->retry_timer, RETRY_DELAY);
}

static void on_retry_due(evutil_socket_t fd, short events, void *data)
{
	struct error_screen *screen = data;

	if (screen->dispatcher->reloads_running) {
		timer_start(screen->retry_timer, RETRY_DELAY);
		return;
	}
	screen->retry.request.json = command_request(COMMAND_RELOAD);
	call_run(&screen->retry, screen->dispatcher->engine);
	workers_submit(screen->dispatcher->workers, load, on_loaded, screen);
}

void error_screen_filter(const struct error_screen *screen, struct call *call)
{
	const char *message = error_screen_message(screen);
	struct error error;
	const struct command *command = message ? command_of(call->request.json, &error) : NULL;

	if (!command || command->id == COMMAND_STATUS || command->id == COMMAND_RELOAD ||
	    command->id == COMMAND_CAPTURE || command->id == COMMAND_SUBSCRIBE)
		return;
	error_set(&error, ERROR_BAD_FILE, "there is no scene until the config loads: %s", message);
	call_refuse(call, &error);
}

struct error_screen *error_screen_create(struct dispatcher *dispatcher, const struct source *source,
                                         const struct error *cause)
{
	/* An engine has to start from some source, and this is the smallest that cannot fail. */
	static const struct source placeholder = {.config = "triangle"};
	struct error unused;

	dispatcher->engine = engine_create(&placeholder, &unused);
	if (!dispatcher->engine)
		return NULL;
	dispatcher->engine->source = source;

	struct error_screen *screen = g_new(struct error_screen, 1);
	*screen = (struct error_screen){dispatcher, *cause};
	if (!update_engine(screen) || engine_display(dispatcher->engine)->output == OUTPUT_HEADLESS) {
		g_clear_pointer(&dispatcher->engine, engine_destroy);
		g_free(screen);
		return NULL;
	}
	report(screen);
	console_watch_escape(dispatcher->console, dispatcher->loop, on_escape, screen);
	screen->retry_timer = evtimer_new(dispatcher->loop, on_retry_due, screen);
	timer_start(screen->retry_timer, RETRY_DELAY);
	return screen;
}

void error_screen_destroy(struct error_screen *screen)
{
	if (!screen)
		return;
	console_unwatch_escape(screen->dispatcher->console);
	finish_retry(screen);
	event_free(screen->retry_timer);
	g_free(screen);
}
