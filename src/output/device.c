#include "output/device.h"

#include "base/log.h"
#include "output/backend.h"
#include "output/capture.h"
#include "output/kms/card.h"
#include "output/timer.h"

#define RETRY_DELAY SECOND
#define LONGEST_RETRY_DELAY (16 * SECOND)

struct gpu *device_ensure_gpu(struct device *device, struct error *error)
{
	if (!device->gpu) {
		device->render_nodes = count_render_nodes();
		device->gpu = gpu_create(device->card ? device->card->fd : -1, error);
	}
	return device->gpu;
}

static void send_card_changed(const struct device *device, int fd)
{
	if (device->card_changed)
		device->card_changed(fd);
}

static void close_gpu_and_card(struct device *device)
{
	g_clear_pointer(&device->card_readable, event_free);
	output_set_backend(device->output, headless_backend(device));
	g_clear_pointer(&device->gpu, gpu_destroy);
	if (device->card)
		send_card_changed(device, -1);
	g_clear_pointer(&device->card, card_destroy);
}

static void retry_later(struct device *device)
{
	device->retry_delay = CLAMP(2 * device->retry_delay, RETRY_DELAY, LONGEST_RETRY_DELAY);
	timer_start(device->retry_timer, device->retry_delay);
}

void device_note_failed_frame(struct device *device)
{
	if (device->card && !evtimer_pending(device->retry_timer, NULL))
		retry_later(device);
}

void device_note_shown_frame(struct device *device)
{
	device->shown = true;
	device->retry_delay = 0;
	evtimer_del(device->retry_timer);
}

/* Whatever went wrong with a card, opening it afresh is the remedy most likely to work. */
void device_fail_card(struct device *device, const struct error *reason)
{
	device->card_error = *reason;
	close_gpu_and_card(device);
	retry_later(device);
	output_update_mode(device->output);
}

void device_check_card(struct device *device)
{
	struct error error;
	if (device->card && !card_check(device->card, &error))
		device_fail_card(device, &error);
}

static void on_card_readable(evutil_socket_t fd, short events, void *device)
{
	kms_handle_events(device);
}

static void use_card(struct device *device, struct card *card)
{
	struct error error;

	evtimer_del(device->retry_timer);
	device->card = card;
	device->card_readable =
		event_new(device->loop, card->fd, EV_READ | EV_PERSIST, on_card_readable, device);
	event_priority_set(device->card_readable, PRIORITY_FRAME);
	event_add(device->card_readable, NULL);
	output_set_backend(device->output, kms_backend_create(device, device->output, &card->route));
	if (!device_ensure_gpu(device, &error))
		device_fail_card(device, &error);
}

/* A card that is in use gives way only to one with a better screen. */
static void look_for_card(struct device *device)
{
	bool worth_retrying = false;
	struct card *card = card_find_best(device->screens, &device->options, device->card,
	                                   &worth_retrying, &device->card_error);

	if (card) {
		close_gpu_and_card(device);
		send_card_changed(device, card->fd);
		use_card(device, card);
	} else if (worth_retrying && !device->card) {
		timer_start(device->retry_timer, RETRY_DELAY);
	}
}

/* A screen that cannot sleep goes on showing the scene. */
static void apply_sleep(struct device *device)
{
	struct error error;
	if (device->asleep && device->card && !card_power_down(device->card, &error)) {
		log_warning("%s", error.message);
		device->asleep = false;
	}
}

static void choose_screen(struct device *device)
{
	const bool wanted = device->options.output == OUTPUT_KMS;

	if (device->card &&
	    !(wanted && card_route(device->card, &device->options, &device->card_error)))
		close_gpu_and_card(device);
	if (wanted)
		look_for_card(device);
	apply_sleep(device);
}

void device_set_asleep(struct device *device, bool asleep)
{
	if (device->asleep == asleep)
		return;
	device->asleep = asleep;
	apply_sleep(device);
	if (device->card)
		output_update_mode(device->output);
}

static void rescan(void *data)
{
	struct device *device = data;
	const bool had_card = device->card;

	/* A Pi 4 or 5 renders on a device of its own, which may come after the one with the screen. */
	if (had_card && gpu_is_software(device->gpu) && count_render_nodes() > device->render_nodes)
		close_gpu_and_card(device);

	choose_screen(device);
	if (had_card || device->card)
		output_update_mode(device->output);
	else
		output_send_changed(device->output);
}

static void on_retry(evutil_socket_t fd, short events, void *device)
{
	rescan(device);
}

static void free_options(struct display_options *options)
{
	g_free(options->device);
	g_free(options->connector);
}

static void copy_options(struct device *device, const struct display_options *options)
{
	free_options(&device->options);
	device->options = *options;
	device->options.device = g_strdup(options->device);
	device->options.connector = g_strdup(options->connector);

	/* Listening before looking leaves no gap for a screen to arrive in. */
	if (options->output == OUTPUT_KMS)
		screens_watch_hotplug(device->screens);
}

void device_configure(struct device *device, const struct display_options *options)
{
	const struct display_options *old = &device->options;
	if (old->output == options->output && size_equal(old->size, options->size) &&
	    old->quarter_turns == options->quarter_turns && old->refresh == options->refresh &&
	    !g_strcmp0(old->device, options->device) && !g_strcmp0(old->connector, options->connector))
		return;

	if (device->card && g_strcmp0(old->device, options->device) != 0)
		close_gpu_and_card(device);
	copy_options(device, options);
	choose_screen(device);
	output_update_mode(device->output);
}

struct device *device_create(struct event_base *loop, const struct display_options *options,
                             int inherited_fd, card_listener *card_changed, struct error *error)
{
	struct device *device = g_new0(struct device, 1);
	device->loop = loop;
	device->card_changed = card_changed;
	device->retry_timer = evtimer_new(loop, on_retry, device);
	device->screens = screens_create(loop, rescan, device);
	device->output = output_create(device);

	copy_options(device, options);
	struct card *card =
		inherited_fd < 0 ? NULL : card_inherit(device->screens, inherited_fd, options);
	if (card)
		use_card(device, card);
	else if (inherited_fd >= 0)
		send_card_changed(device, -1);
	choose_screen(device);
	output_update_mode(device->output);
	if (!device_ensure_gpu(device, error))
		g_clear_pointer(&device, device_destroy);
	return device;
}

void device_destroy(struct device *device)
{
	if (!device)
		return;
	close_gpu_and_card(device);
	output_destroy(device->output);
	screens_destroy(device->screens);
	event_free(device->retry_timer);
	free_options(&device->options);
	g_free(device);
}

bool device_check_shader(const struct material *material, void *data, struct error *error)
{
	struct device *device = data;
	return device_ensure_gpu(device, error) &&
	       gpu_memory_check(device->gpu, (struct demand){0}, error) &&
	       gpu_check_shader(material, device->gpu, error);
}

bool device_capture(struct device *device, const struct view *view, struct picture *picture,
                    struct error *error)
{
	struct frame_cost cost;
	return device_ensure_gpu(device, error) &&
	       capture_view(device->gpu, view, &cost, picture, error);
}
