/* Keeps the surface that frames are drawn on. When GPU memory runs out it makes the picture cheaper
 * until it fits, and it restores the picture when there is room again. */
#pragma once

#include <event2/event.h>

#include "output/backend.h"
#include "output/quality.h"

struct swapchain {
	struct surface *surface; /* The last frame's surface, or NULL. */
	void (*redraw)(void *data);
	void *data;

	unsigned savings;       /* The savings that are made because GPU memory is short. */
	unsigned automatic;     /* The last request's `rules.automatic`. */
	int64_t resident_bytes; /* The renderer's GPU memory at the last check. */
	struct event *timer;    /* It triggers the next check for free memory. */
	nanoseconds delay;

	/* The size of the picture that the screen kept, or 0 if an earlier daemon drew that. */
	int64_t kept_bytes;

	/* If even the cheapest picture does not fit, frames fail at once until the next try. */
	struct error failure;
	nanoseconds next_try;
};

/* Every pointer is borrowed. The gpu must last until swapchain_finish. */
struct frame_request {
	struct gpu *gpu;
	struct backend backend;
	enum surface_use use;
	struct viewport viewport; /* The savings decide its coarseness. */
	const struct view *view;
	struct quality_rules rules;
	unsigned savings; /* The savings that the quality governor has made. */
	bool whole;       /* Every pixel is drawn, even if it has not changed. */

	struct frame_cost *cost;
	struct picture *picture; /* Unless it is NULL, it gets the pixels of a full-resolution frame. */
};

/* The swapchain calls `redraw` from the loop when a frame would now look better than the last. */
void swapchain_init(struct swapchain *swapchain, struct event_base *loop,
                    void (*redraw)(void *data), void *data);
void swapchain_finish(struct swapchain *swapchain);

/* Returns the surface that holds the frame, which stays the swapchain's, or NULL on failure. */
struct surface *swapchain_draw(struct swapchain *swapchain, const struct frame_request *request,
                               struct error *error);

/* Call it when the renderer may have freed memory between frames. */
void swapchain_note_memory(struct swapchain *swapchain);
