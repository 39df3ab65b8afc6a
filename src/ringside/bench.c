/* Implements `ringside bench`, which measures whether a scene holds the refresh rate on this
 * machine, and if not, finds which settings to turn down. */
#include <inttypes.h>
#include <stdio.h>

#include "daemon/daemon.h"
#include "engine/engine.h"
#include "output/device.h"
#include "output/quality.h"
#include "output/timer.h"
#include "ringside/subcommands.h"

#define DEFAULT_SECONDS 3

/* The first frames compile shaders and set the mode. */
enum { UNTIMED_FRAMES = 3 };

/* A scene holds the refresh rate if it reaches this fraction of it. */
#define MIN_RATE_FRACTION 0.98

struct trial_stats {
	int frames; /* It counts up from -UNTIMED_FRAMES. */
	nanoseconds first, last, longest, busy;
	struct frame_cost cost;
};

struct bench {
	struct event_base *loop;
	struct device *device;
	GPtrArray *overrides;
	struct source source;
	nanoseconds duration;

	struct engine *engine;
	struct view view;
	struct trial_stats stats;
	struct error *error;
	bool failed;
};

static bool has_screen(const struct bench *bench)
{
	const struct output_status status = output_status(bench->device->output);
	return status.state != OUTPUT_STATE_WAITING ||
	       fail(bench->error, ERROR_SYSTEM,
	            "%s. Stop the service and any desktop, or add --set display.output=headless",
	            status.reason);
}

static void count_frame(struct trial_stats *stats, nanoseconds start)
{
	if (++stats->frames > 0) {
		stats->longest = MAX(stats->longest, start - stats->last);
		stats->busy += monotonic_now() - start;
	} else {
		stats->first = start;
	}
	stats->last = start;
}

/* Every frame is drawn, as if a tracker kept the scene moving. */
static void on_frame(void *data, bool stale)
{
	struct bench *bench = data;
	struct trial_stats *stats = &bench->stats;
	const nanoseconds start = monotonic_now();

	engine_resize(bench->engine, output_status(bench->device->output).viewport.size);
	engine_set_time(bench->engine, start);
	engine_request_frame(bench->engine);
	engine_begin_frame(bench->engine);
	engine_build_view(bench->engine, bench->engine->picture, &bench->view);
	bench->failed = !has_screen(bench) || !output_draw(bench->device->output, &bench->view,
	                                                   &stats->cost, NULL, bench->error);
	count_frame(stats, start);

	output_schedule(bench->device->output);
	if (bench->failed || (stats->frames > 0 && start - stats->first >= bench->duration))
		event_base_loopbreak(bench->loop);
}

static void end_trial(struct bench *bench)
{
	g_clear_pointer(&bench->device, device_destroy);
	g_clear_pointer(&bench->engine, engine_destroy);
}

static bool run_trial(struct bench *bench)
{
	end_trial(bench);
	bench->source.overrides = (const char *const *)bench->overrides->pdata;
	bench->engine = engine_create(&bench->source, bench->error);
	if (!bench->engine)
		return false;
	bench->device =
		device_create(bench->loop, engine_display(bench->engine), -1, NULL, bench->error);
	if (!bench->device)
		return false;

	output_set_listener(bench->device->output, (struct output_listener){on_frame, .data = bench});
	output_keep_quality(bench->device->output);
	engine_start_clock(bench->engine, monotonic_now());
	bench->stats = (struct trial_stats){.frames = -UNTIMED_FRAMES};
	event_base_dispatch(bench->loop);

	/* Running out of GPU memory is a result too, and a later trial may fit. */
	return !bench->failed || bench->error->code == ERROR_GPU_MEMORY;
}

static double frame_rate(const struct trial_stats *stats)
{
	return stats->frames / to_seconds(stats->last - stats->first);
}

static bool holds_rate(const struct bench *bench)
{
	return !bench->failed && frame_rate(&bench->stats) >=
	                             MIN_RATE_FRACTION * output_status(bench->device->output).refresh;
}

static void print_heading(const struct output_status *status)
{
	printf("%dx%d %s%s, drawn by %s\n\n", status->viewport.size.width, status->viewport.size.height,
	       status->connector ? "on " : "headless", status->connector ?: "", status->renderer);
	printf("%-24s %9s %11s %8s %11s %10s\n", "", "frames/s", "longest ms", "busy ms", "draw calls",
	       "triangles");
}

static void print_trial(const char *label, const struct bench *bench)
{
	const struct trial_stats *stats = &bench->stats;

	if (bench->failed)
		printf("%-24s out of GPU memory\n", label);
	else
		printf("%-24s %9.1f %11.1f %8.2f %11d %10" PRId64 "\n", label, frame_rate(stats),
		       1000 * to_seconds(stats->longest), 1000 * to_seconds(stats->busy) / stats->frames,
		       stats->cost.draw_calls, stats->cost.triangles);
	fflush(stdout);
}

/* Returns the next setting to turn down, the least noticeable first, or NULL if none is left. */
static const char *next_saving(const struct bench *bench)
{
	const struct scene *scene = engine_posed(bench->engine);
	const struct render_options *render = &scene->render;
	const struct size size = output_status(bench->device->output).viewport.size;
	const bool upright = size.height > size.width;
	const struct {
		bool applies;
		const char *setting;
	} savings[] = {
		{render->samples > 1, "render.samples=1"},
		{render->motion_blur > 0, "render.motion_blur=0"},
		{render->lod == TOGGLE_OFF, "render.lod=auto"},
		{render->antialias != TOGGLE_OFF, "render.antialias=off"},
		{render->shading != SHADING_SIMPLE && quality_can_simplify_shading(scene),
	     "render.shading=simple"},
		{render->shadows != TOGGLE_OFF, "render.shadows=off"},
		{size.width * size.height > 1280 * 720,
	     upright ? "display.size=720x1280" : "display.size=1280x720"},
	};

	/* A screen may lack the mode, and then the size stays as it was. */
	for (int i = 0; i < COUNT_OF(savings); i++)
		if (savings[i].applies && !g_ptr_array_find(bench->overrides, savings[i].setting, NULL))
			return savings[i].setting;
	return NULL;
}

static void print_verdict(const struct bench *bench, unsigned own_overrides)
{
	const double refresh = output_status(bench->device->output).refresh;
	if (refresh == 0)
		return;

	if (!holds_rate(bench)) {
		printf("\nIt does not hold %.4g Hz. Show fewer or lighter models, lights and blended "
		       "things, or lower display.refresh.\n",
		       refresh);
		return;
	}
	printf("\nIt holds %.4g Hz%s", refresh, bench->overrides->len > own_overrides ? " with" : "");
	for (unsigned i = own_overrides; i < bench->overrides->len; i++)
		printf(" --set %s", (const char *)bench->overrides->pdata[i]);
	putchar('\n');
}

static bool run_trials(struct bench *bench)
{
	const unsigned own_overrides = bench->overrides->len;

	if (!run_trial(bench))
		return false;
	const struct output_status status = output_status(bench->device->output);
	print_heading(&status);
	print_trial("as configured", bench);

	for (const char *saving; !holds_rate(bench) && (saving = next_saving(bench));) {
		g_autofree char *label = g_strconcat("+ ", saving, NULL);
		g_ptr_array_add(bench->overrides, (void *)saving);
		if (!run_trial(bench))
			return false;
		print_trial(label, bench);
	}
	if (!bench->failed)
		print_verdict(bench, own_overrides);
	return !bench->failed;
}

/* A slow scene is not a failure, but a missing screen is. */
bool run_bench(const struct command_line *options, struct error *error)
{
	g_autoptr(GPtrArray) overrides = g_ptr_array_new_null_terminated(1, NULL, true);
	struct bench bench = {
		.loop = daemon_create_loop(error),
		.overrides = overrides,
		.source = options->source,
		.duration = from_seconds(options->seconds < 0 ? DEFAULT_SECONDS : options->seconds),
		.error = error};

	for (const char *const *given = options->source.overrides; given && *given; given++)
		g_ptr_array_add(overrides, (void *)*given);
	const bool ok = bench.loop && run_trials(&bench);

	end_trial(&bench);
	view_finish(&bench.view);
	g_clear_pointer(&bench.loop, event_base_free);
	return ok;
}
