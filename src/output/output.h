/* Produces one screen's frames: it schedules them against the vblanks, adapts their quality, draws
 * them and presents them through its backend. Its device creates and owns it. */
#pragma once

#include "base/nanoseconds.h"
#include "image/picture.h"
#include "output/surface.h"

enum output_state {
	OUTPUT_STATE_ACTIVE,
	OUTPUT_STATE_WAITING,
	OUTPUT_STATE_HEADLESS,
	OUTPUT_STATE_ASLEEP
};

/* The strings last until the loop next runs, and are NULL where they do not apply. */
struct output_status {
	enum output_state state;
	struct viewport viewport;
	double refresh;
	enum surface_use surface_use;
	bool on_demand; /* Nobody sees the frames, so only one that is captured is worth drawing. */
	bool can_scale; /* The screen can scale up a surface that is smaller than the viewport. */
	bool software;  /* A screen is in use, and is rendered in software. */
	bool drawn;     /* The last frame was drawn, so `error` concerns only an item in it. */
	const char *device, *connector, *renderer;
	const char *reason; /* Why the output is waiting. */
	const char *error;  /* Why the last frame, or an item in it, could not be drawn. */

	/* These masks of enum saving keep the frame rate up, and the picture within GPU memory. */
	unsigned for_speed, for_memory;

	nanoseconds lead; /* How long before a vblank frames start; 0 if they start at once. */
	int64_t missed;   /* The number of frames that missed their vblank. */
};

/* Only `frame` is required. */
struct output_listener {
	/* A frame may be drawn now. With `stale`, what the output shows has been lost. */
	void (*frame)(void *data, bool stale);
	/* Reports when the last frame reached the screen or, without a screen, went to the GPU. */
	void (*shown)(void *data, nanoseconds when);
	/* The status has changed. */
	void (*changed)(void *data);
	void *data;
};

struct device;
struct output;

/* Call it before the loop runs. */
void output_set_listener(struct output *output, struct output_listener listener);

/* Stops the output from reducing quality to keep the frame rate or to fit in GPU memory. From then
 * on a refused draw fails its frame. */
void output_keep_quality(struct output *output);

struct output_status output_status(const struct output *output);

/* Frees the GPU's copies of what nothing uses any more, without drawing a frame. */
void output_prune(struct output *output);

/* Asks for one call of `frame`, as soon as the display is ready for it. */
void output_schedule(struct output *output);

/* Works like output_schedule, but starts the frame early because a capture makes it longer. */
void output_schedule_early(struct output *output);

/* Draws a view of the status's size, and shows it. Call it from within `frame`. Unless `picture` is
 * NULL, it must be zeroed, and gets what output_capture would give. If only the capture fails, the
 * picture stays without pixels, and the error is set although the result is true. */
bool output_draw(struct output *output, const struct view *view, struct frame_cost *cost,
                 struct picture *picture, struct error *error);

/* Returns the view's pixels as on the display, or at full resolution if the screen is scaling them
 * up. It shows nothing. Call it from within `frame`. */
bool output_capture(struct output *output, const struct view *view, struct picture *picture,
                    struct error *error);
