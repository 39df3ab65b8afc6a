/* An EGL surface to draw on, with the GBM surface beneath it if the GPU has a device. */
#pragma once

#include "output/gpu_memory_check.h"

enum surface_use { SURFACE_OFFSCREEN, SURFACE_SCANOUT, SURFACE_LINEAR_SCANOUT };

/* A surface is reference-counted, because it must outlive its last frame that is on a screen. */
struct surface {
	struct gpu *gpu;
	struct viewport viewport;
	bool antialias;
	enum surface_use use;
	struct gbm_surface *gbm; /* It is NULL without a DRM device. */
	EGLSurface egl;
	struct gbm_bo *finished; /* The last frame's locked buffer, unless it has been taken. */
	int color_buffers;       /* How many colour buffers Mesa has allocated. */
	struct damage_tracker damage;
	bool has_lent_buffer; /* A buffer was taken, so the next frame needs a second one. */
};

/* Returns what a new surface of this kind will allocate as it is drawn on. */
struct demand surface_demand(struct size size, bool antialias, enum surface_use use);

/* Returns NULL on failure. */
struct surface *surface_create(struct gpu *gpu, struct viewport viewport, bool antialias,
                               enum surface_use use, struct error *error);
struct surface *surface_ref(struct surface *surface);
void surface_unref(struct surface *surface);

bool surface_suits(const struct surface *surface, struct viewport viewport, bool antialias);

/* Draws a frame and swaps. Unless `rgba` is NULL, it gets the pixels, bottom row first. */
bool surface_draw(struct surface *surface, const struct view *view, struct frame_cost *cost,
                  uint8_t *rgba, struct error *error);

/* Hands over the last frame's buffer, which stays locked until gbm_surface_release_buffer. */
struct gbm_bo *surface_take_buffer(struct surface *surface, struct error *error);
