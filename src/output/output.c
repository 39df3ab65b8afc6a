#include "output/output.h"

#include "base/log.h"
#include "output/capture.h"
#include "output/frame_clock.h"
#include "output/gpu_timer.h"
#include "output/kms/find_card.h"
#include "output/kms/hotplug.h"
#include "output/quality_governor.h"
#include "output/swapchain.h"
#include "output/timer.h"

#define RETRY_DELAY SECOND
#define LONGEST_RETRY_DELAY (16 * SECOND)
#define FLIP_TIMEOUT SECOND
#define GPU_POLL_DELAY MILLISECOND

const char *const output_state_names[] = {"active", "waiting", "headless", "asleep"};

struct output {
	struct event_base *loop;
	struct output_listener listener;
	struct display_options options; /* The output owns the strings in it. */

	struct card *card; /* It is NULL without a screen. */
	struct event *card_readable, *flip_timer;
	struct error obstacle; /* Why there is no card. */
	struct hotplug *hotplug;
	struct screens *screens;
	struct event *retry_timer;
	nanoseconds retry_delay; /* It grows while a card keeps failing. */
	bool asleep, shown;

	struct gpu *gpu;  /* It is on the card if there is one, and otherwise made on demand. */
	int render_nodes; /* How many there were when the gpu was made. */
	struct swapchain *swapchain;

	struct frame_clock clock;
	struct event *frame_timer;
	bool frame_wanted, hurried, stale;
	bool requested; /* The listener wants the next frame, and not only the output itself. */

	struct pacer pacer;
	struct frame_timing planned, timing; /* The timings of the next frame and of the last. */
	bool frame_is_timed, frame_was_requested;
	struct gpu_timer *gpu_timer;
	int64_t missed;

	struct governor governor;
	struct event *idle_timer; /* It fires once the scene is still and quality is reduced. */
	bool scene_changed;       /* The scene has changed since `idle_timer` last fired. */
	bool keeps_quality;

	/* These describe the last frame. */
	unsigned for_speed, for_memory;
	char *failure;
	bool drawn;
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
		.programs = output->gpu ? renderer_program_count(output->gpu->renderer) : 0,
		.shown = output->shown,
		.drawn = output->drawn,
		.lead = pacer_lead(&output->pacer),
		.missed = output->missed,
		.for_speed = output->for_speed,
		.for_memory = output->for_memory,
	};

	if (card) {
		facts.state = output->asleep ? OUTPUT_STATE_ASLEEP : OUTPUT_STATE_ACTIVE;
		facts.viewport = (struct viewport){
			size_turned(card->route.buffer, card->route.quarter_turns), card->route.quarter_turns,
			quality_coarseness(output->for_speed | output->for_memory)};
		facts.software = output->gpu && gpu_is_software(output->gpu);
		facts.refresh = mode_refresh(&card->route.mode);
		facts.device = card->path;
		facts.connector = card->route.name;
	} else if (facts.state == OUTPUT_STATE_WAITING) {
		facts.reason = output->obstacle.message;
	}
	if (facts.state == OUTPUT_STATE_ACTIVE || facts.state == OUTPUT_STATE_HEADLESS)
		facts.error = output->failure;
	return facts;
}

static void schedule_frame(struct output *output)
{
	output->frame_wanted = true;
	if ((output->card && card_flip_pending(output->card)) ||
	    evtimer_pending(output->frame_timer, NULL))
		return;

	const nanoseconds now = monotonic_now();
	const nanoseconds earliest =
		MAX(now, pacer_has_vblanks(&output->pacer) ? output->clock.clients_served_at
	                                               : output->clock.due);
	output->planned = pacer_plan(&output->pacer, earliest);
	timer_start(output->frame_timer, (output->hurried ? earliest : output->planned.start) - now);
}

void output_schedule(struct output *output)
{
	output->requested = true;
	schedule_frame(output);
}

void output_hurry(struct output *output)
{
	if (!output->hurried)
		evtimer_del(output->frame_timer);
	output->hurried = true;
	output_schedule(output);
}

static void drop_gpu_and_card(struct output *output)
{
	g_clear_pointer(&output->card_readable, event_free);
	evtimer_del(output->flip_timer);
	gpu_timer_stop(output->gpu_timer, 0);
	output->governor = (struct governor){0};
	evtimer_del(output->idle_timer);
	output->for_speed = output->for_memory = 0;
	g_clear_pointer(&output->failure, g_free);
	pacer_set(&output->pacer, 0, false);
	if (output->card)
		card_release_buffers(output->card);
	swapchain_reset(output->swapchain);
	g_clear_pointer(&output->gpu, gpu_destroy);
	if (output->card)
		output->listener.holding(-1);
	g_clear_pointer(&output->card, card_destroy);
}

static bool ensure_gpu(struct output *output, struct error *error)
{
	if (!output->gpu) {
		output->render_nodes = count_render_nodes();
		output->gpu = gpu_create(output->card ? output->card->fd : -1, error);
	}
	return output->gpu;
}

static void set_pace(struct output *output)
{
	const double refresh = output_facts(output).refresh;
	const int interval = quality_swap_interval(output->for_speed);

	frame_clock_set(&output->clock, refresh / interval, output->card);
	pacer_set(&output->pacer, output->card ? refresh : 0, interval > 1);
}

/* Schedules a frame even if the scene has not changed. */
static void redraw(void *data)
{
	struct output *output = data;
	output->stale = true;
	schedule_frame(output);
}

static void on_idle(evutil_socket_t fd, short events, void *data)
{
	struct output *output = data;

	output->scene_changed = false;
	governor_calibrate(&output->governor);
	redraw(output);
}

/* Calibration's own frames do not start the timer, so a still scene is calibrated once. */
static void note_shown(struct output *output, nanoseconds when)
{
	const nanoseconds delay = governor_idle_delay(&output->governor);

	if (output->scene_changed && delay)
		timer_start(output->idle_timer, delay);
	output->listener.shown(output->listener.data, when);
}

static void note_change(struct output *output)
{
	set_pace(output);
	evtimer_del(output->frame_timer);

	/* Frames with no rate limit would starve the clients if they had priority. */
	event_priority_set(output->frame_timer,
	                   output->clock.interval ? PRIORITY_FRAME : PRIORITY_USUAL);
	redraw(output);
}

static void retry_later(struct output *output)
{
	output->retry_delay = CLAMP(2 * output->retry_delay, RETRY_DELAY, LONGEST_RETRY_DELAY);
	timer_start(output->retry_timer, output->retry_delay);
}

/* Whatever went wrong with a card, opening it afresh is the cure most likely to work. */
static void give_up_card(struct output *output, const struct error *reason)
{
	output->obstacle = *reason;
	drop_gpu_and_card(output);
	retry_later(output);
	note_change(output);
}

static void on_frame_due(evutil_socket_t fd, short events, void *data)
{
	struct output *output = data;
	struct error error;

	if (output->card && !card_check(output->card, &error)) {
		give_up_card(output, &error);
		output->listener.changed(output->listener.data);
	}
	if (output->card && card_flip_pending(output->card))
		return;
	if (output->gpu && gpu_busy(output->gpu)) {
		timer_start(output->frame_timer, GPU_POLL_DELAY);
		return;
	}

	const nanoseconds start = monotonic_now();
	const bool stale = output->stale;
	output->timing = output->planned;
	output->timing.start = MIN(output->planned.start, start);
	output->frame_is_timed = !output->hurried;
	output->frame_was_requested = output->requested;
	output->frame_wanted = output->requested = output->hurried = output->stale = false;
	output->listener.frame(output->listener.data, stale);

	frame_clock_tick(&output->clock, start, monotonic_now());
	evtimer_del(output->frame_timer);
	if (output->frame_wanted)
		schedule_frame(output);
}

static void inform_governor(struct output *output, struct frame_sample sample)
{
	const unsigned savings = output->governor.savings;

	if (output->frame_is_timed)
		governor_note(&output->governor, sample);
	if (output->governor.savings != savings)
		redraw(output);
}

static void complete_flip(struct output *output)
{
	const struct vblank vblank = output->card->vblank;
	const nanoseconds now = monotonic_now();
	const nanoseconds drawn = gpu_timer_stop(output->gpu_timer, MIN(vblank.time, now));

	output->timing.drawn = output->frame_is_timed ? drawn : 0;
	const enum flip_result flip = pacer_land(&output->pacer, output->timing, vblank, now);
	output->missed += flip == LANDED_LATE;
	inform_governor(output, (struct frame_sample){.work = drawn - output->timing.start,
	                                              .flip = flip,
	                                              .requested = output->frame_was_requested});
	note_shown(output, flip == LANDED_UNPACED ? now : vblank.time);
}

/* A flip waits for its frame, so it is not lost while the GPU is still drawing. The kernel resets a
 * GPU that hangs. */
static void on_flip_overdue(struct output *output)
{
	const nanoseconds time_left = FLIP_TIMEOUT - gpu_timer_idle_time(output->gpu_timer);

	if (time_left > 0) {
		timer_start(output->flip_timer, time_left);
		return;
	}
	gpu_timer_stop(output->gpu_timer, 0);
	card_abandon_flip(output->card);
	note_change(output);
}

/* This also runs when a flip is overdue, as its event may be waiting if the loop was held up. */
static void on_card_event(evutil_socket_t fd, short events, void *data)
{
	struct output *output = data;
	const bool was_pending = card_flip_pending(output->card);
	struct error error;

	if (!card_dispatch(output->card, &error)) {
		give_up_card(output, &error);
		output->listener.changed(output->listener.data);
	} else if (!card_flip_pending(output->card)) {
		evtimer_del(output->flip_timer);
		if (was_pending)
			complete_flip(output);
	} else if (events & EV_TIMEOUT) {
		on_flip_overdue(output);
	}
	if (output->frame_wanted)
		schedule_frame(output);
}

static void use_card(struct output *output, struct card *card)
{
	struct error error;

	evtimer_del(output->retry_timer);
	output->card = card;
	output->card_readable =
		event_new(output->loop, card->fd, EV_READ | EV_PERSIST, on_card_event, output);
	event_priority_set(output->card_readable, PRIORITY_FRAME);
	event_add(output->card_readable, NULL);
	if (!ensure_gpu(output, &error))
		give_up_card(output, &error);
}

/* A card that is in use gives way only to one with a better screen. */
static void look_for_card(struct output *output)
{
	bool worth_retrying = false;
	struct card *card = find_best_card(output->screens, &output->options, output->card,
	                                   &worth_retrying, &output->obstacle);

	if (card) {
		drop_gpu_and_card(output);
		output->listener.holding(card->fd);
		use_card(output, card);
	} else if (worth_retrying && !output->card) {
		timer_start(output->retry_timer, RETRY_DELAY);
	}
}

/* A screen that cannot sleep goes on showing the scene. */
static void apply_sleep(struct output *output)
{
	struct error error;
	if (output->asleep && output->card && !card_power_down(output->card, &error)) {
		log_warning("%s", error.message);
		output->asleep = false;
	}
}

static void choose_screen(struct output *output)
{
	const bool wanted = output->options.output == OUTPUT_KMS;

	if (output->card && !(wanted && card_route(output->card, &output->options, &output->obstacle)))
		drop_gpu_and_card(output);
	if (wanted)
		look_for_card(output);
	apply_sleep(output);
}

void output_set_asleep(struct output *output, bool asleep)
{
	if (output->asleep == asleep)
		return;
	output->asleep = asleep;
	apply_sleep(output);
	if (output->card) {
		note_change(output);
		output->listener.changed(output->listener.data);
	}
}

static void rescan(void *data)
{
	struct output *output = data;
	const bool had_card = output->card;

	/* A Pi 4 or 5 renders on a device of its own, which may come after the one with the screen. */
	if (output_facts(output).software && count_render_nodes() > output->render_nodes)
		drop_gpu_and_card(output);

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
	free_options(&output->options);
	output->options = *options;
	output->options.device = g_strdup(options->device);
	output->options.connector = g_strdup(options->connector);

	/* Listening before looking leaves no gap for a screen to arrive in. */
	if (options->output == OUTPUT_KMS && !output->hotplug)
		output->hotplug = hotplug_watch(output->loop, rescan, output);
}

void output_configure(struct output *output, const struct display_options *options)
{
	const struct display_options *old = &output->options;
	if (old->output == options->output && size_equal(old->size, options->size) &&
	    old->quarter_turns == options->quarter_turns && old->refresh == options->refresh &&
	    !g_strcmp0(old->device, options->device) && !g_strcmp0(old->connector, options->connector))
		return;

	if (output->card && g_strcmp0(old->device, options->device) != 0)
		drop_gpu_and_card(output);
	take_options(output, options);
	choose_screen(output);
	note_change(output);
	output->listener.changed(output->listener.data);
}

static void inherit_card(struct output *output, int fd)
{
	struct card *card = inherit_card_fd(output->screens, fd, &output->options);
	if (card)
		use_card(output, card);
	else
		output->listener.holding(-1);
}

struct output *output_create(struct event_base *loop, const struct display_options *options,
                             int inherited_fd, struct output_listener listener, struct error *error)
{
	struct output *output = g_new0(struct output, 1);
	output->loop = loop;
	output->listener = listener;
	output->frame_timer = evtimer_new(loop, on_frame_due, output);
	output->retry_timer = evtimer_new(loop, on_retry, output);
	output->flip_timer = evtimer_new(loop, on_card_event, output);
	output->idle_timer = evtimer_new(loop, on_idle, output);
	output->gpu_timer = gpu_timer_create(loop);
	output->screens = screens_create(loop, rescan, output);
	output->swapchain = swapchain_create(loop, redraw, output);

	take_options(output, options);
	if (inherited_fd >= 0)
		inherit_card(output, inherited_fd);
	choose_screen(output);
	note_change(output);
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
	screens_destroy(output->screens);
	swapchain_destroy(output->swapchain);
	gpu_timer_destroy(output->gpu_timer);
	event_free(output->idle_timer);
	event_free(output->flip_timer);
	event_free(output->retry_timer);
	event_free(output->frame_timer);
	free_options(&output->options);
	g_free(output);
}

/* A modeset raises no flip event: it is complete when it returns. */
static void await_flip(struct output *output)
{
	if (!card_flip_pending(output->card)) {
		note_shown(output, monotonic_now());
		return;
	}
	timer_start(output->flip_timer, FLIP_TIMEOUT);
	gpu_timer_start(output->gpu_timer, output->gpu);
}

static void show_on_card(struct output *output, struct surface *surface)
{
	struct error error;

	switch (card_present(output->card, surface, &output->options, &error)) {
	case CARD_SHOWN:
		output->shown = true;
		output->retry_delay = 0;
		evtimer_del(output->retry_timer);
		evtimer_del(output->idle_timer);
		output->scene_changed |= output->frame_was_requested;
		await_flip(output);
		governor_count_frame(&output->governor);
		if (governor_wants_frame(&output->governor))
			redraw(output);
		return;
	case CARD_DRAW_AGAIN:
		note_change(output);
		break;
	case CARD_FAILED:
		give_up_card(output, &error);
		break;
	}
	output->listener.changed(output->listener.data);
}

void output_keep_quality(struct output *output)
{
	output->keeps_quality = true;
}

static struct quality_rules rules_for(const struct output *output, const struct scene *scene)
{
	if (output->keeps_quality)
		return (struct quality_rules){0};
	return quality_rules(scene, &output->options, output->card && card_may_coarsen(output->card),
	                     output_facts(output).refresh);
}

/* Returns the savings that keep the frame rate up. */
static unsigned consult_governor(struct output *output, struct quality_rules rules)
{
	const unsigned given = rules.off | (swapchain_savings(output->swapchain) & rules.for_memory);

	if (output->card && !output->keeps_quality)
		governor_set(&output->governor, (struct governor_config){
											output->gpu->model, output_facts(output).viewport.size,
											output->pacer.period, rules.automatic & ~given, given});
	return output->governor.savings;
}

/* Tells the listener if the frame's quality or its error has changed. `failure` may be NULL. */
static void note_outcome(struct output *output, const struct error *failure)
{
	const unsigned for_memory = swapchain_savings(output->swapchain);
	const unsigned for_speed = output->governor.savings & ~for_memory;
	const bool same_quality = for_speed == output->for_speed && for_memory == output->for_memory;

	if (same_quality && !g_strcmp0(failure ? failure->message : NULL, output->failure))
		return;

	g_free(output->failure);
	output->failure = failure ? g_strdup(failure->message) : NULL;
	output->for_speed = for_speed;
	output->for_memory = for_memory;
	if (!same_quality) {
		output->frame_is_timed = false;
		pacer_forget_work(&output->pacer);
		set_pace(output);
	}
	output->listener.changed(output->listener.data);
}

static struct surface *draw_frame(struct output *output, const struct scene *scene,
                                  struct frame_cost *cost, struct picture *picture,
                                  struct error *error)
{
	if (!ensure_gpu(output, error))
		return NULL;

	const struct quality_rules rules = rules_for(output, scene);
	const struct frame_request request = {
		.gpu = output->gpu,
		.card = output->card,
		.viewport = output_facts(output).viewport,
		.scene = scene,
		.rules = rules,
		.savings = consult_governor(output, rules),
	};
	return swapchain_draw(output->swapchain, &request, cost, picture, error);
}

bool output_draw(struct output *output, const struct scene *scene, struct frame_cost *cost,
                 struct picture *picture, struct error *error)
{
	struct surface *surface = draw_frame(output, scene, cost, picture, error);
	const struct error *refusal = surface && cost->refusal.code ? &cost->refusal : NULL;

	output->drawn = surface;
	note_outcome(output, surface ? refusal : error);
	if (refusal && output->keeps_quality) {
		*error = *refusal;
		return false;
	}
	if (!surface) {
		/* A still scene would not ask again. If memory is short, the swapchain retries. */
		if (output->card && error->code != ERROR_GPU_MEMORY &&
		    !evtimer_pending(output->retry_timer, NULL))
			retry_later(output);
		return false;
	}
	if (picture && !picture->pixels)
		output_capture(output, scene, picture, error);

	/* The picture is valid even if the card refuses it, so its capture is kept. */
	if (output->card) {
		show_on_card(output, surface);
	} else {
		gpu_submit(output->gpu);
		output->listener.shown(output->listener.data, monotonic_now());
	}
	return true;
}

bool output_capture(struct output *output, const struct scene *scene, struct picture *picture,
                    struct error *error)
{
	struct surface *surface = swapchain_surface(output->swapchain);
	const struct viewport viewport = output_facts(output).viewport;
	struct scene reduced = *scene;
	struct frame_cost cost;

	reduced.render = quality_reduce(scene->render, output->for_speed | output->for_memory);
	if (surface && !viewport.coarseness &&
	    surface_suits(surface, viewport, scene_wants_msaa(&reduced)))
		return capture_frame(surface, &reduced, &cost, picture, error);
	return output_snapshot(output, &reduced, viewport.size, picture, error);
}

void output_prune(struct output *output)
{
	if (output->gpu)
		renderer_prune(output->gpu->renderer);
	swapchain_note_memory(output->swapchain);
}

bool output_check_shader(struct output *output, const struct material *material,
                         struct error *error)
{
	return ensure_gpu(output, error) && gpu_memory_check(output->gpu, (struct demand){0}, error) &&
	       gpu_check_shader(material, output->gpu, error);
}

bool output_snapshot(struct output *output, const struct scene *scene, struct size size,
                     struct picture *picture, struct error *error)
{
	struct frame_cost cost;
	return ensure_gpu(output, error) &&
	       capture_snapshot(output->gpu, scene, size, &cost, picture, error);
}
