/* Keeps the surface that frames are drawn on. When GPU memory runs out it makes the picture cheaper
 * until it fits, and it restores the picture when there is room again. */
#pragma once

#include <event2/event.h>

#include "image/picture.h"
#include "output/kms/card.h"

struct swapchain;

/* Every pointer is borrowed. The gpu must last until swapchain_reset. */
struct frame_request {
	struct gpu *gpu;
	struct card *card;        /* It is NULL without a screen. */
	struct viewport viewport; /* The savings decide its coarseness. */
	const struct scene *scene;
	struct quality_rules rules;
	unsigned savings; /* The savings that the quality governor has made. */
};

/* The swapchain calls `redraw` from the loop when a frame would now look better than the last. */
struct swapchain *swapchain_create(struct event_base *loop, void (*redraw)(void *data), void *data);
void swapchain_destroy(struct swapchain *swapchain);

/* Releases the surface, and forgets that GPU memory was short. */
void swapchain_reset(struct swapchain *swapchain);

/* Returns the surface that holds the frame, which stays the swapchain's, or NULL on failure. Unless
 * `picture` is NULL, it gets the frame's pixels if those are at full resolution. */
struct surface *swapchain_draw(struct swapchain *swapchain, const struct frame_request *request,
                               struct frame_cost *cost, struct picture *picture,
                               struct error *error);

/* Returns the surface of the last frame, or NULL. */
struct surface *swapchain_surface(const struct swapchain *swapchain);

/* Returns the savings that are made because GPU memory is short. */
unsigned swapchain_savings(const struct swapchain *swapchain);

/* Call it when the renderer may have freed memory between frames. */
void swapchain_note_memory(struct swapchain *swapchain);
