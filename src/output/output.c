#include "output/output.h"

#include "output/card.h"
#include "output/frame_clock.h"
#include "output/hotplug.h"
#include "output/timer.h"

#define RETRY_DELAY SECOND
#define GPU_POLL_DELAY MILLISECOND

const char *const output_state_names[] = {"active", "waiting", "headless"};

struct output {
	struct event_base *loop;
	struct output_listener listener;
	struct display_options options; /* with strings of its own */

	struct card *card; /* NULL unless active */
	struct event *card_readable;
	struct error obstacle; /* why there is no card */
	struct hotplug *hotplug;
	struct event *retry_timer;

	struct gpu *gpu; /* on the card if there is one; made on demand if not */
	struct surface *surface;

	struct frame_clock clock;
	struct event *frame_timer;
	bool frame_wanted, stale;
};

struct output_facts output_facts(const struct output *output)
{
	const struct display_options *options = &output->options;
	const struct card *card = output->card;
	struct output_facts facts = {
		.state = options->output == OUTPUT_HEADLESS ? OUTPUT_STATE_HEADLESS : OUTPUT_STATE_WAITING,
		.viewport.size = display_headless_size(options),
		.refresh = options->refresh == REFRESH_AUTO ? 60 : options->refresh,
		.renderer = output->gpu ? gpu_name(output->gpu) : NULL,
	};

	if (card) {
		const struct size mode = {card->route.mode.hdisplay, card->route.mode.vdisplay};
		facts.state = OUTPUT_STATE_ACTIVE;
		facts.viewport =
			(struct viewport){size_turned(mode, options->quarter_turns), options->quarter_turns};
		facts.refresh = mode_refresh(&card->route.mode);
		facts.device = card->path;
		facts.connector = card->route.name;
	} else if (facts.state == OUTPUT_STATE_WAITING) {
		facts.reason = output->obstacle.message;
	}
	return facts;
}

void output_schedule(struct output *output)
{
	output->frame_wanted = true;
	if (!(output->card && card_flip_pending(output->card)) &&
	    !evtimer_pending(output->frame_timer, NULL))
		timer_start(output->frame_timer, output->clock.due - monotonic_now());
}

static void on_frame_due(evutil_socket_t fd, short events, void *data)
{
	struct output *output = data;
	if (output->card && card_flip_pending(output->card))
		return;
	if (output->gpu && gpu_busy(output->gpu)) {
		timer_start(output->frame_timer, GPU_POLL_DELAY);
		return;
	}

	const nanoseconds start = monotonic_now();
	const bool stale = output->stale;
	output->frame_wanted = output->stale = false;
	output->listener.frame(output->listener.data, stale);

	frame_clock_tick(&output->clock, start, monotonic_now());
	evtimer_del(output->frame_timer);
	if (output->frame_wanted)
		output_schedule(output);
}

static void drop_gpu_and_card(struct output *output)
{
	g_clear_pointer(&output->card_readable, event_free);
	if (output->card)
		card_release_buffers(output->card);
	g_clear_pointer(&output->surface, surface_unref);
	g_clear_pointer(&output->gpu, gpu_destroy);
	g_clear_pointer(&output->card, card_close);
}

static bool ensure_gpu(struct output *output, struct error *error)
{
	if (!output->gpu)
		output->gpu = gpu_create(output->card ? output->card->fd : -1, error);
	return output->gpu;
}

static void note_change(struct output *output)
{
	frame_clock_set(&output->clock, output_facts(output).refresh, output->card);
	evtimer_del(output->frame_timer);

	/* Frames with no pace would starve the clients if they came first. */
	event_priority_set(output->frame_timer,
	                   output->clock.interval ? PRIORITY_FRAME : PRIORITY_USUAL);
	output->stale = true;
	output_schedule(output);
}

/* Whatever went wrong with a card, opening it afresh is the cure most likely to work. */
static void give_up_card(struct output *output, const struct error *reason)
{
	output->obstacle = *reason;
	drop_gpu_and_card(output);
	timer_start(output->retry_timer, RETRY_DELAY);
	note_change(output);
}

static void on_card_readable(evutil_socket_t fd, short events, void *data)
{
	struct output *output = data;
	struct error error;

	if (!card_dispatch(output->card, &error)) {
		give_up_card(output, &error);
		output->listener.changed(output->listener.data);
	} else if (output->frame_wanted) {
		output_schedule(output);
	}
}

static void look_for_card(struct output *output)
{
	bool worth_retrying = false;
	struct card *card = card_find(&output->options, &worth_retrying, &output->obstacle);
	struct error error;

	if (!card) {
		if (worth_retrying)
			timer_start(output->retry_timer, RETRY_DELAY);
		return;
	}
	drop_gpu_and_card(output);
	output->card = card;
	output->card_readable =
		event_new(output->loop, card->fd, EV_READ | EV_PERSIST, on_card_readable, output);
	event_priority_set(output->card_readable, PRIORITY_FRAME);
	event_add(output->card_readable, NULL);
	if (!ensure_gpu(output, &error))
		give_up_card(output, &error);
}

static void choose_screen(struct output *output)
{
	const bool wanted = output->options.output == OUTPUT_KMS;

	if (output->card && !(wanted && card_reroute(output->card, &output->options)))
		drop_gpu_and_card(output);
	if (wanted && !output->card)
		look_for_card(output);
}

static void rescan(void *data)
{
	struct output *output = data;
	const bool had_card = output->card;

	choose_screen(output);
	if (had_card || output->card)
		note_change(output);
	output->listener.changed(output->listener.data);
}

static void on_retry(evutil_socket_t fd, short events, void *output)
{
	rescan(output);
}

static void free_options(struct display_options *options)
{
	g_free(options->device);
	g_free(options->connector);
}

static void take_options(struct output *output, const struct display_options *options)
{
	if (output->card && g_strcmp0(options->device, output->options.device) != 0)
		drop_gpu_and_card(output);
	free_options(&output->options);
	output->options = *options;
	output->options.device = g_strdup(options->device);
	output->options.connector = g_strdup(options->connector);

	/* Listening before looking leaves no gap for a screen to arrive in. */
	if (options->output == OUTPUT_KMS && !output->hotplug)
		output->hotplug = hotplug_watch(output->loop, rescan, output);
	choose_screen(output);
	note_change(output);
}

void output_configure(struct output *output, const struct display_options *options)
{
	const struct display_options *old = &output->options;
	if (old->output == options->output && size_equal(old->size, options->size) &&
	    old->quarter_turns == options->quarter_turns && old->refresh == options->refresh &&
	    !g_strcmp0(old->device, options->device) && !g_strcmp0(old->connector, options->connector))
		return;

	take_options(output, options);
	output->listener.changed(output->listener.data);
}

struct output *output_create(struct event_base *loop, const struct display_options *options,
                             struct output_listener listener, struct error *error)
{
	struct output *output = g_new0(struct output, 1);
	output->loop = loop;
	output->listener = listener;
	output->frame_timer = evtimer_new(loop, on_frame_due, output);
	output->retry_timer = evtimer_new(loop, on_retry, output);

	take_options(output, options);
	if (!ensure_gpu(output, error))
		g_clear_pointer(&output, output_destroy);
	return output;
}

void output_destroy(struct output *output)
{
	if (!output)
		return;
	drop_gpu_and_card(output);
	hotplug_destroy(output->hotplug);
	event_free(output->retry_timer);
	event_free(output->frame_timer);
	free_options(&output->options);
	g_free(output);
}

/* The card keeps the old surface until the new one's first frame is up, so none is black. */
static bool ensure_surface(struct output *output, bool antialias, struct error *error)
{
	const struct viewport viewport = output_facts(output).viewport;
	const struct surface *old = output->surface;
	if (old && old->antialias == antialias && size_equal(old->viewport.size, viewport.size) &&
	    old->viewport.quarter_turns == viewport.quarter_turns)
		return true;

	surface_unref(output->surface);
	output->surface = surface_create(output->gpu, viewport, antialias, output->card, error);
	return output->surface;
}

bool output_draw(struct output *output, const struct scene *scene, bool present,
                 struct frame_cost *cost, struct picture *picture, struct error *error)
{
	if (!ensure_gpu(output, error) ||
	    !ensure_surface(output, scene_wants_antialias(scene), error) ||
	    !surface_draw(output->surface, scene, cost, picture, error))
		return false;

	if (present && !output->card) {
		gpu_submit(output->gpu);
	} else if (present && !card_present(output->card, output->surface, error)) {
		/* The picture itself is sound, so a capture of it stands. */
		give_up_card(output, error);
		output->listener.changed(output->listener.data);
	}
	return true;
}

bool output_check_shader(struct output *output, const struct material *material,
                         struct error *error)
{
	return ensure_gpu(output, error) && gpu_check_shader(material, output->gpu, error);
}

bool output_snapshot(struct output *output, const struct scene *scene, struct size size,
                     struct picture *picture, struct error *error)
{
	return ensure_gpu(output, error) && gpu_snapshot(output->gpu, scene, size, picture, error);
}
