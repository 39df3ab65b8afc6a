/* An EGL context with its renderer. It holds only caches, so it can be replaced at any time. */
#pragma once

#include <EGL/egl.h>
#include <gbm.h>

#include "output/frame_estimate.h"
#include "render/renderer.h"

#define SCANOUT_FORMAT GBM_FORMAT_XRGB8888

struct gpu {
	struct gbm_device *gbm; /* NULL without a device */
	int own_fd;             /* a render node that it has opened itself, or -1 */
	EGLDisplay display;
	EGLContext context;
	EGLSync submitted;
	struct renderer *renderer;
	char *name;
	enum gpu_model model;

	/* headroom.c notes here the renderer's size that fits, and the last demand that did not. */
	int64_t proven_bytes, refused_bytes;
};

/* On a display's descriptor, which stays the caller's; or with -1, on no device. Only one gpu may
 * exist at a time. Returns NULL on failure. */
struct gpu *gpu_create(int drm_fd, struct error *error);

/* Its surfaces must have gone. */
void gpu_destroy(struct gpu *gpu);

const char *gpu_name(const struct gpu *gpu);
bool gpu_is_software(const struct gpu *gpu);

static inline bool gpu_is_pi_device(const struct gpu *gpu)
{
	return gpu->gbm && gpu->model != MODEL_UNKNOWN;
}

bool gpu_make_current(const struct gpu *gpu, EGLSurface surface, struct error *error);

/* Sets the error from EGL's last one, and returns false. */
bool egl_failed(const char *what, struct error *error);

/* Starts the GPU on what has been drawn, without waiting; and tells whether it is still at it. */
void gpu_submit(struct gpu *gpu);
bool gpu_busy(struct gpu *gpu);

/* In the form that engine_check_shaders takes. */
bool gpu_check_shader(const struct material *material, void *gpu, struct error *error);
