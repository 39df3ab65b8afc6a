#include "output/swapchain.h"

#include "output/capture.h"
#include "output/timer.h"
#include "render/gpu_memory_use.h"

/* The kernel logs each allocation that fails, so trials become ever rarer. */
#define FIRST_DELAY SECOND
#define LONGEST_DELAY (256 * SECOND)
#define LONGEST_DELAY_WITHOUT_FRAME (16 * SECOND)

static struct viewport reduce_viewport(struct viewport viewport, unsigned savings)
{
	viewport.coarseness = quality_coarseness(savings);
	return viewport;
}

/* A change of surface allocates the new one while the screen still shows a buffer of the old. */
static bool has_room_for(const struct swapchain *swapchain, unsigned savings)
{
	const struct surface *now = swapchain->surface;
	const struct demand held =
		surface_demand(viewport_surface_size(now->viewport), now->antialias, now->use);
	const struct demand wanted = surface_demand(
		viewport_surface_size(reduce_viewport(now->viewport, savings)),
		now->antialias || saves(swapchain->savings & ~savings, SAVING_ANTIALIAS), now->use);
	struct demand more = {.scanout = wanted.scanout};

	if (demand_bytes(wanted) > demand_bytes(held)) {
		/* On a Pi 4 or 5 only the colour buffers come from CMA, so they are tried as such. */
		more.color = (struct buffers){1, buffers_bytes(wanted.color) -
		                                     (held.color.count - 1) * held.color.bytes};
		more.other_bytes = buffers_bytes(wanted.ancillary) - buffers_bytes(held.ancillary);
	}
	if (saves(swapchain->savings & ~savings, SAVING_SHADOWS))
		more.other_bytes += shadow_map_bytes();
	return gpu_memory_try(now->gpu, more);
}

/* Returns whether the saving is made, and the picture would improve without it. */
static bool can_restore(unsigned savings, enum saving saving)
{
	return saves(savings, saving) &&
	       !(saving == SAVING_SOME_PIXELS && saves(savings, SAVING_MOST_PIXELS));
}

/* Returns `savings` less each of the candidates that there is enough memory to undo. */
static unsigned restore(const struct swapchain *swapchain, unsigned candidates, unsigned savings)
{
	for (int saving = SAVING_COUNT - 1; saving >= 0; saving--)
		if (saves(candidates, saving) && can_restore(savings, saving) &&
		    has_room_for(swapchain, savings & ~(1U << saving)))
			savings &= ~(1U << saving);
	return savings;
}

static void poll_later(struct swapchain *swapchain)
{
	swapchain->delay = CLAMP(2 * swapchain->delay, FIRST_DELAY, LONGEST_DELAY);
	timer_start(swapchain->timer, swapchain->delay);
}

static bool is_short_of_memory(const struct swapchain *swapchain)
{
	const struct surface *surface = swapchain->surface;
	return surface &&
	       (swapchain->savings || textures_shortfall(renderer_textures(surface->gpu->renderer)));
}

/* Restores the textures first, then what the settings ask for, and last what is left to `auto`.
 * Returns whether it has restored anything. */
static bool recover(struct swapchain *swapchain)
{
	struct gpu *gpu = swapchain->surface->gpu;
	struct textures *textures = renderer_textures(gpu->renderer);
	const int64_t shortfall = textures_shortfall(textures);
	const unsigned before = swapchain->savings;

	if (shortfall && gpu_memory_try(gpu, (struct demand){.other_bytes = shortfall})) {
		textures_regrow(textures);
		return true;
	}
	swapchain->savings =
		restore(swapchain, swapchain->automatic, restore(swapchain, ~swapchain->automatic, before));
	return swapchain->savings != before;
}

static void on_poll_due(evutil_socket_t fd, short events, void *data)
{
	struct swapchain *swapchain = data;

	if (swapchain->failure.code || (is_short_of_memory(swapchain) && recover(swapchain)))
		swapchain->redraw(swapchain->data);
	else if (is_short_of_memory(swapchain))
		poll_later(swapchain);
}

void swapchain_init(struct swapchain *swapchain, struct event_base *loop,
                    void (*redraw)(void *data), void *data)
{
	*swapchain = (struct swapchain){
		.redraw = redraw, .data = data, .timer = evtimer_new(loop, on_poll_due, swapchain)};
}

void swapchain_finish(struct swapchain *swapchain)
{
	surface_unref(swapchain->surface);
	event_free(swapchain->timer);
}

void swapchain_note_memory(struct swapchain *swapchain)
{
	if (swapchain->failure.code)
		return;
	if (!is_short_of_memory(swapchain)) {
		swapchain->delay = 0;
		return;
	}

	const int64_t resident = renderer_resident_bytes(swapchain->surface->gpu->renderer);
	if (resident < swapchain->resident_bytes - MIB) {
		swapchain->delay = 0;
		poll_later(swapchain);
	} else if (!evtimer_pending(swapchain->timer, NULL)) {
		poll_later(swapchain);
	}
	swapchain->resident_bytes = resident;
}

/* The screen keeps the old picture until the new surface's first frame, so nothing flashes black.
 */
static bool ensure_surface(struct swapchain *swapchain, const struct frame_request *request,
                           struct viewport viewport, bool antialias, struct error *error)
{
	const struct surface *old = swapchain->surface;
	if (old && old->use == request->use && surface_suits(old, viewport, antialias))
		return true;

	surface_unref(swapchain->surface);
	swapchain->surface = surface_create(request->gpu, viewport, antialias, request->use, error);
	return swapchain->surface;
}

static bool draw_with(struct swapchain *swapchain, const struct frame_request *request,
                      unsigned savings, struct error *error)
{
	const struct viewport viewport = reduce_viewport(request->viewport, savings);
	const struct view reduced = quality_reduce(request->view, savings);

	if (!ensure_surface(swapchain, request, viewport, view_wants_msaa(&reduced), error))
		return false;
	if (request->whole)
		damage_tracker_reset(&swapchain->surface->damage);
	if (request->picture && !viewport.coarseness)
		return capture_frame(swapchain->surface, &reduced, request->cost, request->picture, error);
	return surface_draw(swapchain->surface, &reduced, request->cost, NULL, error);
}

/* Frees all that can be made again, except for the picture on the screen. */
static void release_buffers(struct swapchain *swapchain, const struct frame_request *request)
{
	const struct backend backend = request->backend;

	if (backend.impl->release_surface)
		swapchain->kept_bytes =
			backend.impl->release_surface(backend.data) ?: swapchain->kept_bytes;
	g_clear_pointer(&swapchain->surface, surface_unref);
	renderer_release_targets(request->gpu->renderer);
}

/* Returns the bit of the next saving to make, or 0 if there is none. */
static unsigned next_saving(const struct frame_request *request, unsigned savings)
{
	const unsigned open = request->rules.for_memory & ~savings;
	const unsigned first = open & request->rules.automatic ?: open;
	return first & -first;
}

/* Frees the picture on the screen, which goes dark, but only if the frame should then fit. */
static bool release_picture(const struct swapchain *swapchain, const struct frame_request *request)
{
	const int64_t picture = swapchain->kept_bytes ?: tiled_bytes(request->viewport.size);
	const struct demand rest = {.other_bytes = request->gpu->refused_bytes - picture};

	return request->backend.impl->release_picture && gpu_is_pi_device(request->gpu) &&
	       gpu_memory_try(request->gpu, rest) &&
	       request->backend.impl->release_picture(request->backend.data);
}

static bool take_last_resort(const struct swapchain *swapchain, const struct frame_request *request)
{
	return request->rules.textures_shrink &&
	       (textures_shrink(renderer_textures(request->gpu->renderer)) ||
	        release_picture(swapchain, request));
}

/* The first try is at the same quality, because an old surface may have been in the way. */
static bool draw_in_less_memory(struct swapchain *swapchain, const struct frame_request *request,
                                struct error *error)
{
	const unsigned at_first = swapchain->savings | request->savings;

	for (unsigned savings = at_first;; savings |= next_saving(request, savings)) {
		release_buffers(swapchain, request);
		if (draw_with(swapchain, request, savings, error)) {
			if (savings != at_first)
				swapchain->savings = savings & request->rules.for_memory;
			return true;
		}
		if (error->code != ERROR_GPU_MEMORY ||
		    !(next_saving(request, savings) || take_last_resort(swapchain, request)))
			return false;
	}
}

/* A scene that keeps changing tries again each second, and a still one ever more rarely. */
static void note_failure(struct swapchain *swapchain, const struct error *error)
{
	const nanoseconds last_delay = swapchain->failure.code ? swapchain->delay : 0;

	swapchain->failure = *error;
	swapchain->next_try = monotonic_now() + FIRST_DELAY;
	swapchain->delay = MIN(last_delay, LONGEST_DELAY_WITHOUT_FRAME / 2);
	poll_later(swapchain);
}

static void note_success(struct swapchain *swapchain)
{
	if (swapchain->failure.code) {
		swapchain->failure.code = ERROR_NONE;
		swapchain->delay = 0;
		evtimer_del(swapchain->timer);
	}
	swapchain_note_memory(swapchain);
}

struct surface *swapchain_draw(struct swapchain *swapchain, const struct frame_request *request,
                               struct error *error)
{
	const nanoseconds wait = swapchain->next_try - monotonic_now();
	if (wait > 0) {
		*error = swapchain->failure;
		timer_start(swapchain->timer, wait);
		return NULL;
	}

	swapchain->automatic = request->rules.automatic;
	swapchain->savings &= request->rules.for_memory;
	if (draw_with(swapchain, request, swapchain->savings | request->savings, error) ||
	    (error->code == ERROR_GPU_MEMORY && draw_in_less_memory(swapchain, request, error))) {
		note_success(swapchain);
		return swapchain->surface;
	}
	if (error->code == ERROR_GPU_MEMORY)
		note_failure(swapchain, error);
	return NULL;
}
