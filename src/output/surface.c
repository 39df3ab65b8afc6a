#include "output/surface.h"

#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#include <string.h>

#include "render/gl_check.h"
#include "render/gpu_memory_use.h"

enum { ANTIALIAS_SAMPLES = 4 };

/* A screen shows one colour buffer while the next frame is drawn into another. */
struct demand surface_demand(struct size size, bool antialias, enum surface_use use)
{
	const int64_t bytes = tiled_bytes(size);
	const bool scanout = use != SURFACE_OFFSCREEN;

	return (struct demand){
		.color = {scanout ? 2 : 1, bytes},
		.ancillary = {antialias ? 2 : 1, antialias ? ANTIALIAS_SAMPLES * bytes : bytes},
		.scanout = scanout,
	};
}

static EGLint config_value(const struct gpu *gpu, EGLConfig config, EGLint attribute)
{
	EGLint value = 0;
	eglGetConfigAttrib(gpu->display, config, attribute, &value);
	return value;
}

/* eglChooseConfig takes sizes as minimums and ignores the format, so it may well list a 10-bit
 * config first. */
static EGLConfig find_config(const struct gpu *gpu, int samples)
{
	/* clang-format off */
	const EGLint wanted[] = {
		EGL_SURFACE_TYPE, gpu->gbm ? EGL_WINDOW_BIT : EGL_PBUFFER_BIT,
		EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT,
		EGL_DEPTH_SIZE, 24,
		EGL_STENCIL_SIZE, 8,
		EGL_SAMPLES, samples,
		EGL_NONE,
	};
	/* clang-format on */
	EGLConfig configs[256];
	EGLint count = 0;

	eglChooseConfig(gpu->display, wanted, configs, COUNT_OF(configs), &count);
	for (int i = 0; i < count; i++)
		if (gpu->gbm ? config_value(gpu, configs[i], EGL_NATIVE_VISUAL_ID) == (EGLint)SCANOUT_FORMAT
		             : config_value(gpu, configs[i], EGL_RED_SIZE) == 8)
			return configs[i];
	return NULL;
}

static bool allocate_surface(struct surface *surface, struct error *error)
{
	static const uint32_t flags[] = {
		[SURFACE_OFFSCREEN] = GBM_BO_USE_RENDERING,
		[SURFACE_SCANOUT] = GBM_BO_USE_RENDERING | GBM_BO_USE_SCANOUT,
		[SURFACE_LINEAR_SCANOUT] = GBM_BO_USE_RENDERING | GBM_BO_USE_SCANOUT | GBM_BO_USE_LINEAR,
	};
	const struct gpu *gpu = surface->gpu;
	const struct size whole = viewport_surface_size(surface->viewport);
	const struct size size = viewport_strip_size(surface->viewport);
	EGLConfig config = surface->antialias ? find_config(gpu, ANTIALIAS_SAMPLES) : NULL;
	if (!config)
		config = find_config(gpu, 0);
	if (!config)
		return fail(error, ERROR_SYSTEM,
		            "the driver has no 8-bit config with depth and stencil buffers");
	if (MAX(whole.width, whole.height) > gpu->caps->max_target_side)
		return fail(error, ERROR_LIMIT, "%dx%d is past this GPU's limit of %d pixels a side",
		            whole.width, whole.height, gpu->caps->max_target_side);

	if (gpu->gbm) {
		surface->gbm = gbm_surface_create(gpu->gbm, size.width, size.height, SCANOUT_FORMAT,
		                                  flags[surface->use]);
		if (!surface->gbm)
			return fail(error, ERROR_GPU_MEMORY, "GBM cannot make a surface of %dx%d", size.width,
			            size.height);
		surface->egl = eglCreatePlatformWindowSurface(gpu->display, config, surface->gbm, NULL);
	} else {
		const EGLint extent[] = {EGL_WIDTH, size.width, EGL_HEIGHT, size.height, EGL_NONE};
		surface->egl = eglCreatePbufferSurface(gpu->display, config, extent);
	}
	return surface->egl || egl_failed("create a surface", error);
}

struct surface *surface_create(struct gpu *gpu, struct viewport viewport, bool antialias,
                               enum surface_use use, struct error *error)
{
	struct surface *surface = g_rc_box_new(struct surface);
	*surface =
		(struct surface){.gpu = gpu, .viewport = viewport, .antialias = antialias, .use = use};
	if (!allocate_surface(surface, error))
		g_clear_pointer(&surface, surface_unref);
	return surface;
}

struct surface *surface_ref(struct surface *surface)
{
	return g_rc_box_acquire(surface);
}

/* EGL keeps a current surface alive, which would then outlive its GBM half. And Mesa frees the
 * depth and multisampled buffers of a destroyed surface only when the context is next bound. No
 * other surface is bound again here, because that would allocate it a third buffer while two are
 * locked. */
static void surface_finish(void *data)
{
	struct surface *surface = data;
	const struct gpu *gpu = surface->gpu;

	damage_tracker_finish(&surface->damage);
	if (surface->egl) {
		eglMakeCurrent(gpu->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
		eglDestroySurface(gpu->display, surface->egl);
		eglMakeCurrent(gpu->display, EGL_NO_SURFACE, EGL_NO_SURFACE, gpu->context);
	}
	if (surface->gbm)
		gbm_surface_destroy(surface->gbm);
}

void surface_unref(struct surface *surface)
{
	if (surface)
		g_rc_box_release_full(surface, surface_finish);
}

bool surface_suits(const struct surface *surface, struct viewport viewport, bool antialias)
{
	return surface->antialias == antialias && size_equal(surface->viewport.size, viewport.size) &&
	       surface->viewport.quarter_turns == viewport.quarter_turns &&
	       surface->viewport.coarseness == viewport.coarseness;
}

/* Returns what the surface has yet to allocate. */
static struct demand remaining_demand(const struct surface *surface)
{
	struct demand demand =
		surface_demand(viewport_strip_size(surface->viewport), surface->antialias, surface->use);

	if (surface->color_buffers > 0) {
		demand.ancillary.count = 0;
		demand.color.count = surface->has_lent_buffer ? 2 - surface->color_buffers : 0;
	}
	return demand;
}

/* Mesa would draw on without a back buffer, and even into the one that is on the screen. Asking
 * for the buffer's age allocates it, and is the only call that reports a failure beforehand. A
 * pbuffer is never swapped, and so holds the last frame. */
static bool begin_frame(struct surface *surface, EGLint *age, struct error *error)
{
	const struct gpu *gpu = surface->gpu;

	*age = surface->gbm ? 0 : 1;
	if (surface->finished)
		gbm_surface_release_buffer(surface->gbm, g_steal_pointer(&surface->finished));
	if (eglGetCurrentSurface(EGL_DRAW) != surface->egl &&
	    !gpu_make_current(gpu, surface->egl, error))
		return false;
	if (surface->gbm && !eglQuerySurface(gpu->display, surface->egl, EGL_BUFFER_AGE_EXT, age) &&
	    eglGetError() == EGL_BAD_ALLOC)
		return fail(error, ERROR_GPU_MEMORY, "out of GPU memory for a back buffer");
	surface->color_buffers = surface->has_lent_buffer ? 2 : 1;
	return true;
}

static bool check_finished(const struct surface *surface, struct error *error)
{
	return surface->finished || egl_failed("finish the frame", error);
}

/* The memory is uncached, so a row is first copied whole. */
static void convert_row(const uint8_t *bgrx, uint8_t *rgba, int width)
{
	memcpy(rgba, bgrx, 4 * (size_t)width);
	for (uint8_t *pixel = rgba; pixel < rgba + 4 * (size_t)width; pixel += 4)
		memcpy(pixel, (uint8_t[]){pixel[2], pixel[1], pixel[0], UINT8_MAX}, 4);
}

/* Maps the frame, which needs no GPU memory. Reading through GL would make VC4 copy all samples and
 * two more pictures. */
static bool read_finished(const struct surface *surface, uint8_t *rgba, struct error *error)
{
	const struct size size = viewport_strip_size(surface->viewport);
	uint32_t stride = 0;
	void *mapping = NULL;

	if (!check_finished(surface, error))
		return false;
	const uint8_t *rows = gbm_bo_map(surface->finished, 0, 0, size.width, size.height,
	                                 GBM_BO_TRANSFER_READ, &stride, &mapping);
	if (!rows)
		return fail(error, ERROR_SYSTEM, "cannot map the frame to read it");

	for (size_t y = 0; y < (size_t)size.height; y++)
		convert_row(rows + (size.height - 1 - y) * stride, rgba + 4 * y * size.width, size.width);
	gbm_bo_unmap(surface->finished, mapping);
	return true;
}

/* Reads through a texture, because a copy resolves MSAA just as a swap does. With Mesa's software
 * drivers, glReadPixels on the surface itself gives only the first sample. */
static bool readback(struct size size, uint8_t *rgba, struct error *error)
{
	GLuint texture = 0;

	glGenTextures(1, &texture);
	glBindTexture(GL_TEXTURE_2D, texture);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
	glCopyTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 0, 0, size.width, size.height, 0);

	const GLuint framebuffer = framebuffer_create(GL_COLOR_ATTACHMENT0, texture);
	glReadPixels(0, 0, size.width, size.height, GL_RGBA, GL_UNSIGNED_BYTE, rgba);
	glDeleteFramebuffers(1, &framebuffer);
	glDeleteTextures(1, &texture);

	return gl_check(error) || fail_within(error, "cannot read the picture back");
}

bool surface_draw(struct surface *surface, const struct view *view, struct frame_cost *cost,
                  uint8_t *rgba, struct error *error)
{
	struct gpu *gpu = surface->gpu;
	const bool maps = gpu_is_pi_device(gpu);
	struct render_target target = {surface->viewport, &surface->damage};

	if (!gpu_memory_check_frame(gpu, remaining_demand(surface), view, surface->viewport, error) ||
	    !begin_frame(surface, &target.buffer_age, error) ||
	    !renderer_draw(gpu->renderer, view, target, cost, error) ||
	    (rgba && !maps && !readback(viewport_strip_size(surface->viewport), rgba, error))) {
		damage_tracker_reset(&surface->damage);
		return false;
	}

	if (surface->gbm && eglSwapBuffers(gpu->display, surface->egl))
		surface->finished = gbm_surface_lock_front_buffer(surface->gbm);
	if (surface->gbm && !surface->finished)
		damage_tracker_reset(&surface->damage);
	return !rgba || !maps || read_finished(surface, rgba, error);
}

struct gbm_bo *surface_take_buffer(struct surface *surface, struct error *error)
{
	surface->has_lent_buffer = true;
	return check_finished(surface, error) ? g_steal_pointer(&surface->finished) : NULL;
}
