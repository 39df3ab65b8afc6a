/* Sends frames to a KMS screen if one is connected and wanted, and otherwise to an offscreen
 * surface. It follows hotplug events and paces the frames. */
#pragma once

#include <event2/event.h>

#include "base/nanoseconds.h"
#include "image/picture.h"
#include "render/renderer.h"

enum output_state {
	OUTPUT_STATE_ACTIVE,
	OUTPUT_STATE_WAITING,
	OUTPUT_STATE_HEADLESS,
	OUTPUT_STATE_ASLEEP
};
extern const char *const output_state_names[];

/* The strings last until the loop next runs, and are NULL where they do not apply. */
struct output_facts {
	enum output_state state;
	struct viewport viewport;
	double refresh;
	bool software; /* A screen is in use, and is rendered in software. */
	bool shown;    /* A screen has shown a picture, now or earlier. */
	bool drawn;    /* The last frame was drawn, so `error` concerns only an item in it. */
	const char *device, *connector, *renderer;
	const char *reason; /* Why the output is waiting. */
	const char *error;  /* Why the last frame, or an item in it, could not be drawn. */
	int programs;       /* The number of shader programs that the renderer keeps. */

	/* These masks of enum saving keep the frame rate up, and the picture within GPU memory. */
	unsigned for_speed, for_memory;

	nanoseconds lead; /* How long before a vblank frames start; 0 if they start at once. */
	int64_t missed;   /* The number of frames that missed their vblank. */
};

struct output_listener {
	/* A frame may be drawn now. With `stale`, what the output shows has been lost. */
	void (*frame)(void *data, bool stale);
	/* Reports when the last frame reached the screen or, without a screen, went to the GPU. */
	void (*shown)(void *data, nanoseconds when);
	/* The facts have changed. */
	void (*changed)(void *data);
	/* Reports the card that is in use from now on, or -1 for none. The descriptor stays the
	 * output's, and the picture lasts as long as any copy of it is open. */
	void (*holding)(int fd);
	void *data;
};

struct output;

/* Fails without GL, but not without a screen. It takes ownership of `inherited_fd`, which is the
 * card that an earlier daemon held, or -1. Of the listener, it calls only `holding`. */
struct output *output_create(struct event_base *loop, const struct display_options *options,
                             int inherited_fd, struct output_listener listener,
                             struct error *error);
void output_destroy(struct output *output);

/* The picture stays up unless the screen or its mode has to change. */
void output_configure(struct output *output, const struct display_options *options);

/* Applies to the present screen and any later one, since many reconnect as they go to sleep. */
void output_set_asleep(struct output *output, bool asleep);

/* Stops the output from reducing quality to keep the frame rate or to fit in GPU memory. From then
 * on a refused draw fails its frame. */
void output_keep_quality(struct output *output);

struct output_facts output_facts(const struct output *output);

/* Frees the GPU's copies of what nothing uses any more, without drawing a frame. */
void output_prune(struct output *output);

/* Asks for one call of `frame`, as soon as the display is ready for it. */
void output_schedule(struct output *output);

/* Works like output_schedule, but starts the frame early because a capture makes it longer. */
void output_hurry(struct output *output);

/* Draws the scene and shows it. Call it from within `frame`. Unless `picture` is NULL, it must be
 * zeroed, and gets what output_capture would give. If only the capture fails, the picture stays
 * without pixels, and the error is set although the result is true. */
bool output_draw(struct output *output, const struct scene *scene, struct frame_cost *cost,
                 struct picture *picture, struct error *error);

/* Returns the scene's pixels as on the display, or at full resolution if the screen is scaling them
 * up. It shows nothing. Call it from within `frame`. */
bool output_capture(struct output *output, const struct scene *scene, struct picture *picture,
                    struct error *error);

bool output_check_shader(struct output *output, const struct material *material,
                         struct error *error);

/* Draws an offscreen picture of any size. */
bool output_snapshot(struct output *output, const struct scene *scene, struct size size,
                     struct picture *picture, struct error *error);
