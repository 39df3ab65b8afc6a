/* Owns an EGL context and its renderer, on a GBM device or headless. They hold only caches of scene
 * data, so they can be replaced at any time. */
#pragma once

#include <EGL/egl.h>
#include <gbm.h>

#include "render/renderer.h"

#define SCANOUT_FORMAT GBM_FORMAT_XRGB8888

struct gpu {
	struct gbm_device *gbm; /* It is NULL without a DRM device. */
	int own_fd;             /* The render node that gpu_create opened itself, or -1. */
	EGLDisplay display;
	EGLContext context;
	EGLSync submitted;
	struct renderer *renderer;
	const char *name;            /* It is the driver's own string. */
	const struct gpu_caps *caps; /* They are the renderer's. */

	/* gpu_memory_check.c keeps these: a renderer size known to fit, and the last failed demand. */
	int64_t proven_bytes, refused_bytes;
};

/* Creates a context on a card's descriptor, which stays the caller's, or with -1 a headless one.
 * Only one gpu may exist at a time. Returns NULL on failure. */
struct gpu *gpu_create(int drm_fd, struct error *error);

/* All of the gpu's surfaces must have been destroyed first. */
void gpu_destroy(struct gpu *gpu);

bool gpu_is_software(const struct gpu *gpu);

static inline bool gpu_is_pi_device(const struct gpu *gpu)
{
	return gpu->gbm && gpu->caps->model != MODEL_UNKNOWN;
}

bool gpu_make_current(const struct gpu *gpu, EGLSurface surface, struct error *error);

/* Sets the error from EGL's last one, and returns false. */
bool egl_failed(const char *what, struct error *error);

/* gpu_submit flushes the commands without waiting, and gpu_busy polls their EGL fence. */
void gpu_submit(struct gpu *gpu);
bool gpu_busy(struct gpu *gpu);

/* Checks a material's shader. This is a callback for engine_check_shaders. */
bool gpu_check_shader(const struct material *material, void *gpu, struct error *error);
