/* The output backend without a screen. Its frames are drawn offscreen, and only captured. */
#include "output/backend.h"
#include "output/device.h"

static struct output_status describe(const void *data)
{
	const struct device *device = data;
	const struct display_options *options = &device->options;
	const bool waiting = options->output == OUTPUT_KMS;

	return (struct output_status){
		.state = waiting ? OUTPUT_STATE_WAITING : OUTPUT_STATE_HEADLESS,
		.viewport.size = display_headless_size(options),
		.refresh = options->refresh == REFRESH_AUTO ? 60 : options->refresh,
		.surface_use = SURFACE_OFFSCREEN,
		.on_demand = !waiting && options->refresh == REFRESH_AUTO,
		.reason = waiting ? device->card_error.message : NULL,
	};
}

static enum present_result present(void *data, struct surface *surface, struct error *error)
{
	gpu_submit(surface->gpu);
	return PRESENT_DONE;
}

struct backend headless_backend(struct device *device)
{
	static const struct output_impl impl = {describe, present};
	return (struct backend){&impl, device};
}
