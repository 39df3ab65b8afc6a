#include "output/output.h"

#include "output/capture.h"
#include "output/device.h"
#include "output/quality_governor.h"
#include "output/swapchain.h"
#include "output/timer.h"

#define GPU_POLL_DELAY MILLISECOND

struct output {
	struct device *device;
	struct output_listener listener;
	struct backend backend;
	struct swapchain swapchain;

	struct frame_clock clock;
	struct event *frame_timer;
	bool frame_wanted, starts_early, stale;
	bool requested; /* The listener wants the next frame, and not only the output itself. */

	struct pacer pacer;
	struct frame_timing planned, timing; /* The timings of the next frame and of the last. */
	bool frame_is_timed, frame_was_requested, flip_pending;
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

struct output_status output_status(const struct output *output)
{
	struct output_status status = output->backend.impl->describe(output->backend.data);

	status.viewport.coarseness = quality_coarseness(output->for_speed | output->for_memory);
	status.renderer = output->device->gpu ? output->device->gpu->name : NULL;
	status.drawn = output->drawn;
	status.lead = pacer_lead(&output->pacer);
	status.missed = output->missed;
	status.for_speed = output->for_speed;
	status.for_memory = output->for_memory;
	if (status.state == OUTPUT_STATE_ACTIVE || status.state == OUTPUT_STATE_HEADLESS)
		status.error = output->failure;
	return status;
}

void output_set_listener(struct output *output, struct output_listener listener)
{
	output->listener = listener;
}

void output_send_changed(const struct output *output)
{
	if (output->listener.changed)
		output->listener.changed(output->listener.data);
}

static void schedule_frame(struct output *output)
{
	output->frame_wanted = true;
	if (output->flip_pending || evtimer_pending(output->frame_timer, NULL))
		return;

	const nanoseconds now = monotonic_now();
	const nanoseconds earliest =
		MAX(now, pacer_has_vblanks(&output->pacer) ? output->clock.clients_served_at
	                                               : output->clock.due);
	output->planned = pacer_plan(&output->pacer, earliest);
	timer_start(output->frame_timer,
	            (output->starts_early ? earliest : output->planned.start) - now);
}

void output_schedule(struct output *output)
{
	output->requested = true;
	schedule_frame(output);
}

void output_schedule_early(struct output *output)
{
	if (!output->starts_early)
		evtimer_del(output->frame_timer);
	output->starts_early = true;
	output_schedule(output);
}

static void set_pace(struct output *output)
{
	const struct output_status status = output_status(output);
	const int interval = quality_swap_interval(output->for_speed);
	const bool has_screen = status.surface_use != SURFACE_OFFSCREEN;

	frame_clock_set(&output->clock, status.refresh / interval, has_screen);
	pacer_set(&output->pacer, has_screen ? status.refresh : 0, interval > 1);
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
	if (output->listener.shown)
		output->listener.shown(output->listener.data, when);
}

void output_update_mode(struct output *output)
{
	set_pace(output);
	evtimer_del(output->frame_timer);

	/* Frames with no rate limit would starve the clients if they had priority. */
	event_priority_set(output->frame_timer,
	                   output->clock.interval ? PRIORITY_FRAME : PRIORITY_USUAL);
	redraw(output);
	output_send_changed(output);
}

static void on_frame_due(evutil_socket_t fd, short events, void *data)
{
	struct output *output = data;

	device_check_card(output->device);
	if (output->flip_pending)
		return;
	if (output->device->gpu && gpu_busy(output->device->gpu)) {
		timer_start(output->frame_timer, GPU_POLL_DELAY);
		return;
	}

	const nanoseconds start = monotonic_now();
	const bool stale = output->stale;
	output->timing = output->planned;
	output->timing.start = MIN(output->planned.start, start);
	output->frame_is_timed = !output->starts_early;
	output->frame_was_requested = output->requested;
	output->frame_wanted = output->requested = output->starts_early = output->stale = false;
	output->listener.frame(output->listener.data, stale);

	frame_clock_tick(&output->clock, start, monotonic_now());
	evtimer_del(output->frame_timer);
	if (output->frame_wanted)
		schedule_frame(output);
}

void output_note_flip(struct output *output, struct vblank vblank, nanoseconds drawn)
{
	const nanoseconds now = monotonic_now();
	const unsigned savings = output->governor.savings;

	output->flip_pending = false;
	output->timing.drawn = output->frame_is_timed ? drawn : 0;
	const enum flip_result flip = pacer_note_flip(&output->pacer, output->timing, vblank, now);
	output->missed += flip == FLIP_LATE;
	if (output->frame_is_timed)
		governor_note(&output->governor, (struct frame_sample){drawn - output->timing.start, flip,
		                                                       output->frame_was_requested});
	output->stale |= output->governor.savings != savings;
	note_shown(output, flip == FLIP_UNPACED ? now : vblank.time);
	if (output->frame_wanted || output->stale)
		schedule_frame(output);
}

void output_note_lost_flip(struct output *output)
{
	output->flip_pending = false;
	output_update_mode(output);
}

struct output *output_create(struct device *device)
{
	struct output *output = g_new(struct output, 1);

	*output = (struct output){device, .backend = headless_backend(device)};
	output->frame_timer = evtimer_new(device->loop, on_frame_due, output);
	output->idle_timer = evtimer_new(device->loop, on_idle, output);
	swapchain_init(&output->swapchain, device->loop, redraw, output);
	return output;
}

static void release_backend(struct output *output)
{
	if (output->backend.impl->destroy)
		output->backend.impl->destroy(output->backend.data);
	swapchain_finish(&output->swapchain);
	g_clear_pointer(&output->failure, g_free);
}

void output_destroy(struct output *output)
{
	release_backend(output);
	event_free(output->idle_timer);
	event_free(output->frame_timer);
	g_free(output);
}

void output_set_backend(struct output *output, struct backend backend)
{
	release_backend(output);
	output->backend = backend;
	swapchain_init(&output->swapchain, output->device->loop, redraw, output);
	output->flip_pending = false;
	pacer_set(&output->pacer, 0, false);
	output->governor = (struct governor){0};
	output->for_speed = output->for_memory = 0;
	evtimer_del(output->idle_timer);
}

static void present(struct output *output, struct surface *surface)
{
	struct error error;
	const enum present_result result =
		output->backend.impl->present(output->backend.data, surface, &error);

	if (result == PRESENT_FAILED) {
		device_fail_card(output->device, &error);
		return;
	}
	if (result == PRESENT_DRAW_AGAIN) {
		output_update_mode(output);
		return;
	}

	evtimer_del(output->idle_timer);
	output->scene_changed |= output->frame_was_requested;
	output->flip_pending = result == PRESENT_QUEUED;
	if (!output->flip_pending)
		note_shown(output, monotonic_now());
	governor_count_frame(&output->governor);
	if (governor_wants_frame(&output->governor))
		redraw(output);
}

void output_keep_quality(struct output *output)
{
	output->keeps_quality = true;
}

/* Sets the request's rules, and the savings that keep the frame rate up on a screen. */
static void choose_quality(struct output *output, const struct output_status *status,
                           struct frame_request *request)
{
	const struct quality_rules rules =
		quality_rules(request->view, &output->device->options, status->can_scale, status->refresh);
	const unsigned given = rules.off | (output->swapchain.savings & rules.for_memory);
	const struct governor_config config = {
		.model = request->gpu->caps->model,
		.size = status->viewport.size,
		.period = output->pacer.period,
		.allowed = rules.automatic & ~given,
		.given = given,
		.needless = rules.needless,
	};

	if (config.period)
		governor_set(&output->governor, config);
	request->rules = rules;
	request->savings = output->governor.savings;
}

/* Tells the listener if the frame's quality or its error has changed. `failure` may be NULL. */
static void note_outcome(struct output *output, const struct error *failure)
{
	const unsigned for_memory = output->swapchain.savings;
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
	output_send_changed(output);
}

/* Completes the request with what the output knows, and draws it. */
static struct surface *draw_frame(struct output *output, struct frame_request request,
                                  struct error *error)
{
	request.gpu = device_ensure_gpu(output->device, error);
	if (!request.gpu)
		return NULL;

	const struct output_status status = output_status(output);
	request.backend = output->backend;
	request.use = status.surface_use;
	request.viewport = status.viewport;
	/* A frame that is drawn to be timed must not be cheap because nothing has changed. */
	request.whole = output->keeps_quality || !output->frame_was_requested;
	if (!output->keeps_quality)
		choose_quality(output, &status, &request);
	return swapchain_draw(&output->swapchain, &request, error);
}

bool output_draw(struct output *output, const struct view *view, struct frame_cost *cost,
                 struct picture *picture, struct error *error)
{
	const struct frame_request request = {.view = view, .cost = cost, .picture = picture};
	struct surface *surface = draw_frame(output, request, error);
	const struct error *refusal = surface && cost->refusal.code ? &cost->refusal : NULL;

	output->drawn = surface;
	note_outcome(output, surface ? refusal : error);
	if (refusal && output->keeps_quality) {
		*error = *refusal;
		return false;
	}
	if (!surface) {
		/* A still scene would not ask again. If memory is short, the swapchain retries. */
		if (error->code != ERROR_GPU_MEMORY)
			device_note_failed_frame(output->device);
		return false;
	}
	if (picture && !picture->pixels)
		output_capture(output, view, picture, error);

	/* The picture is valid even if the screen refuses it, so its capture is kept. */
	present(output, surface);
	return true;
}

bool output_capture(struct output *output, const struct view *view, struct picture *picture,
                    struct error *error)
{
	struct surface *surface = output->swapchain.surface;
	const struct viewport viewport = output_status(output).viewport;
	const struct view reduced = quality_reduce(view, output->for_speed | output->for_memory);
	struct frame_cost cost;

	if (surface && !viewport.coarseness &&
	    surface_suits(surface, viewport, view_wants_msaa(&reduced)))
		return capture_frame(surface, &reduced, &cost, picture, error);
	return device_capture(output->device, &reduced, picture, error);
}

void output_prune(struct output *output)
{
	if (output->device->gpu)
		renderer_prune(output->device->gpu->renderer);
	swapchain_note_memory(&output->swapchain);
}
