#include "daemon/daemon.h"

#include <malloc.h>
#include <signal.h>

#include "daemon/server.h"
#include "daemon/systemd_service.h"
#include "engine/change_settings.h"
#include "output/gpu.h"
#include "output/timer.h"
#include "subprocess/run_importer.h"

/* Left to itself, glibc raises both thresholds after the first large block is freed, and from then
 * on keeps tens of megabytes in each thread's arena. A 1080p capture stays below these, so that a
 * stream of captures reuses its pages. */
enum { MMAP_THRESHOLD = 9 * MIB, TRIM_THRESHOLD = 2 * MMAP_THRESHOLD };

struct daemon {
	struct dispatcher dispatcher;
	struct server *server;
	struct event *signals[3], *watchdog;

	/* SIGHUP is handled like a client's `reload` request. */
	struct pending_call reload;
	bool reloading, reload_again;
};

static void start_reload(struct daemon *daemon);

static void on_reloaded(void *data)
{
	struct daemon *daemon = data;
	pending_call_finish(&daemon->reload);
	daemon->reloading = false;
	if (daemon->reload_again)
		start_reload(daemon);
}

static void start_reload(struct daemon *daemon)
{
	daemon->reload_again = daemon->reloading;
	if (daemon->reloading)
		return;

	daemon->reload = (struct pending_call){
		.call.request.json = command_request(COMMAND_RELOAD), .done = on_reloaded, .data = daemon};
	daemon->reloading = true;
	if (dispatcher_run(&daemon->dispatcher, &daemon->reload))
		on_reloaded(daemon);
}

static void on_signal(evutil_socket_t number, short events, void *data)
{
	struct daemon *daemon = data;
	if (number == SIGHUP)
		start_reload(daemon);
	else
		event_base_loopbreak(daemon->dispatcher.loop);
}

static void on_trim_due(evutil_socket_t fd, short events, void *presenter)
{
	presenter_prune(presenter);
	malloc_trim(0);
}

/* libevent's default clock ticks in milliseconds, which is too coarse for frames. */
struct event_base *daemon_create_loop(struct error *error)
{
	struct event_config *config = event_config_new();

	event_config_set_flag(config, EVENT_BASE_FLAG_PRECISE_TIMER | EVENT_BASE_FLAG_NO_CACHE_TIME);
	/* The loop checks for a due frame after every client, however many are busy. */
	event_config_set_max_dispatch_interval(config, NULL, 1, PRIORITY_USUAL);
	struct event_base *loop = event_base_new_with_config(config);
	event_config_free(config);
	if (loop)
		event_base_priority_init(loop, PRIORITY_COUNT);
	else
		error_set(error, ERROR_SYSTEM, "cannot create the event loop");
	return loop;
}

static void catch_signals(struct daemon *daemon)
{
	static const int numbers[COUNT_OF(daemon->signals)] = {SIGHUP, SIGINT, SIGTERM};

	signal(SIGPIPE, SIG_IGN);
	for (int i = 0; i < COUNT_OF(numbers); i++) {
		daemon->signals[i] = evsignal_new(daemon->dispatcher.loop, numbers[i], on_signal, daemon);
		evsignal_add(daemon->signals[i], NULL);
	}
}

/* Mesa is started only for a config that has a shader. */
static bool check_shader(const struct material *material, void *data, struct error *error)
{
	struct gpu **gpu = data;
	*gpu = *gpu ?: gpu_create(-1, error);
	return *gpu && gpu_check_shader(material, *gpu, error);
}

bool daemon_check_shaders(struct engine *engine, struct error *error)
{
	struct gpu *gpu = NULL;
	const bool ok = engine_check_shaders(engine, check_shader, &gpu, error);

	engine->check_shader = NULL;
	engine->checker_data = NULL;
	gpu_destroy(gpu);
	return ok;
}

/* The presenter checks the shaders too, but by then a failure would lose the inherited DRM device
 * and count as a crash caused by the saved state. */
static void create_engine(struct dispatcher *dispatcher, const struct source *source,
                          struct error *error)
{
	dispatcher->engine = engine_create(source, error);
	if (!service_is_supervised())
		return;
	if (dispatcher->engine && engine_display(dispatcher->engine)->output == OUTPUT_KMS &&
	    !daemon_check_shaders(dispatcher->engine, error))
		g_clear_pointer(&dispatcher->engine, engine_destroy);
	if (!dispatcher->engine)
		dispatcher->error_screen = error_screen_create(dispatcher, source, error);
}

/* The socket comes before the display, so that a second daemon leaves the screen alone. */
static bool start(struct daemon *daemon, const struct source *source, const char *socket_path,
                  struct error *error)
{
	struct dispatcher *dispatcher = &daemon->dispatcher;

	/* Someone who starts it by hand from a console needs the keyboard to stop it. */
	dispatcher->console = service_is_supervised() ? console_claim() : NULL;
	dispatcher->loop = daemon_create_loop(error);
	if (!dispatcher->loop)
		return false;

	catch_signals(daemon);
	create_engine(dispatcher, source, error);
	daemon->server = dispatcher->engine ? server_create(dispatcher, socket_path, error) : NULL;
	dispatcher->workers = daemon->server ? workers_create(dispatcher->loop, error) : NULL;
	if (!dispatcher->workers)
		return false;

	/* Recovery also precedes the display, so that the first frame shows the restored state. */
	engine_start_clock(dispatcher->engine, monotonic_now());
	if (!dispatcher->error_screen)
		dispatcher->recovery =
			recovery_create(dispatcher->loop, dispatcher->engine, dispatcher->workers);
	dispatcher->events = events_create(dispatcher->loop, dispatcher->engine);
	dispatcher->presenter = presenter_create(dispatcher->loop, dispatcher->engine,
	                                         dispatcher->events, dispatcher->console, error);
	dispatcher->recorder = recorder_create(dispatcher->loop, dispatcher->engine);
	dispatcher->trim_timer = evtimer_new(dispatcher->loop, on_trim_due, dispatcher->presenter);
	mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD);
	mallopt(M_TRIM_THRESHOLD, TRIM_THRESHOLD);
	return dispatcher->presenter;
}

static void stop(struct daemon *daemon, bool failed)
{
	struct dispatcher *dispatcher = &daemon->dispatcher;

	importer_abandon_all();
	workers_destroy(dispatcher->workers);
	error_screen_destroy(dispatcher->error_screen);
	presenter_destroy(dispatcher->presenter);
	/* A daemon that cannot start must not leave the last one's picture over an open console. */
	if (!dispatcher->presenter)
		service_store(STORED_CARD, -1);
	console_destroy(dispatcher->console);
	server_destroy(daemon->server);
	if (daemon->reloading)
		pending_call_finish(&daemon->reload);
	events_destroy(dispatcher->events);
	recorder_destroy(dispatcher->recorder);
	recovery_destroy(dispatcher->recovery, failed);
	engine_destroy(dispatcher->engine);

	g_clear_pointer(&dispatcher->trim_timer, event_free);
	g_clear_pointer(&daemon->watchdog, event_free);
	for (int i = 0; i < COUNT_OF(daemon->signals); i++)
		g_clear_pointer(&daemon->signals[i], event_free);
	g_clear_pointer(&dispatcher->loop, event_base_free);
}

bool daemon_run(const struct source *source, const char *socket_path, struct error *error)
{
	struct daemon daemon = {0};
	bool ok = start(&daemon, source, socket_path, error);

	if (ok) {
		daemon.watchdog = service_feed_watchdog(daemon.dispatcher.loop);
		service_notify("READY=1");
		ok = event_base_dispatch(daemon.dispatcher.loop) == 0 ||
		     fail(error, ERROR_SYSTEM, "the event loop failed");
		service_notify("STOPPING=1");
	}
	stop(&daemon, !ok);
	return ok;
}
