/* GBM and EGL's platform for it, over Mesa's surfaceless one. */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <drm_fourcc.h>
#include <string.h>

#include "gpu.h"

enum { MOST_BUFFERS = 6, ROW_PADDING = 64 };

struct gbm_device {
	int fd;
};

struct gbm_surface {
	struct gbm_device *device;
	EGLSurface egl;
	struct gbm_bo buffers[MOST_BUFFERS], *front;
	int count, next, swaps;
	struct {
		GLuint texture;
		int swap;
	} kept[MOST_BUFFERS]; /* each buffer's last picture, with `has_buffer_age` */
	bool scanout, fits;
	EGLint samples;
	int64_t bytes;   /* of GPU memory */
	uint8_t *pixels; /* the last frame as XRGB8888, top row first, if a Pi's GPU drew it */
};

static GList *surfaces;
static EGLint own_error = EGL_SUCCESS;
static GPtrArray *handles; /* a buffer's is its place here, plus one */

struct gbm_bo *buffer_by_handle(uint32_t handle)
{
	return handles && handle - 1 < handles->len ? handles->pdata[handle - 1] : NULL;
}

struct gbm_device *gbm_create_device(int fd)
{
	fake_gpu_attach(fd);
	return g_memdup2(&(struct gbm_device){fd}, sizeof(struct gbm_device));
}

void gbm_device_destroy(struct gbm_device *gbm)
{
	fake_gpu_attach(-1);
	g_free(gbm);
}

int gbm_device_get_fd(struct gbm_device *gbm)
{
	return gbm->fd;
}

struct gbm_surface *gbm_surface_create(struct gbm_device *gbm, uint32_t width, uint32_t height,
                                       uint32_t format, uint32_t flags)
{
	if (card_number(gbm->fd, "out_of_memory"))
		return NULL;

	struct gbm_surface *surface = g_new(struct gbm_surface, 1);

	*surface = (struct gbm_surface){.device = gbm, .count = card_number(gbm->fd, "buffers")};
	surface->scanout = flags & GBM_BO_USE_SCANOUT;
	handles = handles ? handles : g_ptr_array_new();
	for (int i = 0; i < surface->count; i++) {
		surface->buffers[i] = (struct gbm_bo){
			.surface = surface,
			.tiled = !(flags & GBM_BO_USE_LINEAR),
			.width = width,
			.height = height,
		};
		g_ptr_array_add(handles, &surface->buffers[i]);
	}
	surfaces = g_list_prepend(surfaces, surface);
	return surface;
}

void gbm_surface_destroy(struct gbm_surface *surface)
{
	for (struct gbm_bo *bo = surface->buffers; bo < surface->buffers + surface->count; bo++) {
		if (bo->destroy_user_data)
			bo->destroy_user_data(bo, bo->user_data);
		handles->pdata[gbm_bo_get_handle_for_plane(bo, 0).u32 - 1] = NULL;
	}
	surfaces = g_list_remove(surfaces, surface);
	fake_gpu_free(surface->bytes);
	g_free(surface->pixels);
	g_free(surface);
}

void gbm_bo_destroy(struct gbm_bo *bo)
{
	fake_gpu_free(INT64_C(4) * bo->width * bo->height);
	g_free(bo);
}

struct gbm_bo *gbm_bo_create(struct gbm_device *gbm, uint32_t width, uint32_t height,
                             uint32_t format, uint32_t flags)
{
	struct gbm_bo *bo = g_memdup2(&(struct gbm_bo){.width = width, .height = height}, sizeof(*bo));

	if (!fake_gpu_allocate(INT64_C(4) * width * height))
		g_clear_pointer(&bo, gbm_bo_destroy);
	return bo;
}

void *gbm_bo_map(struct gbm_bo *bo, uint32_t x, uint32_t y, uint32_t width, uint32_t height,
                 uint32_t flags, uint32_t *stride, void **map_data)
{
	*stride = 4 * bo->width + ROW_PADDING;
	return bo->surface->pixels + (size_t)y * *stride + (size_t)4 * x;
}

void gbm_bo_unmap(struct gbm_bo *bo, void *map_data)
{
}

struct gbm_bo *gbm_surface_lock_front_buffer(struct gbm_surface *surface)
{
	if (surface->front)
		surface->front->locked = true;
	return g_steal_pointer(&surface->front);
}

void gbm_surface_release_buffer(struct gbm_surface *surface, struct gbm_bo *bo)
{
	bo->locked = false;
}

struct gbm_device *gbm_bo_get_device(struct gbm_bo *bo)
{
	return bo->surface->device;
}

uint32_t gbm_bo_get_width(struct gbm_bo *bo)
{
	return bo->width;
}

uint32_t gbm_bo_get_height(struct gbm_bo *bo)
{
	return bo->height;
}

uint64_t buffer_layout(const struct gbm_bo *buffer)
{
	return buffer->tiled ? DRM_FORMAT_MOD_BROADCOM_VC4_T_TILED : DRM_FORMAT_MOD_LINEAR;
}

uint64_t gbm_bo_get_modifier(struct gbm_bo *bo)
{
	return card_number(bo->surface->device->fd, "hides_modifiers") ? DRM_FORMAT_MOD_INVALID
	                                                               : buffer_layout(bo);
}

int gbm_bo_get_plane_count(struct gbm_bo *bo)
{
	return 1;
}

union gbm_bo_handle gbm_bo_get_handle_for_plane(struct gbm_bo *bo, int plane)
{
	unsigned index = 0;
	g_ptr_array_find(handles, bo, &index);
	return (union gbm_bo_handle){.u32 = index + 1};
}

uint32_t gbm_bo_get_stride_for_plane(struct gbm_bo *bo, int plane)
{
	return 4 * bo->width;
}

uint32_t gbm_bo_get_offset(struct gbm_bo *bo, int plane)
{
	return 0;
}

void *gbm_bo_get_user_data(struct gbm_bo *bo)
{
	return bo->user_data;
}

void gbm_bo_set_user_data(struct gbm_bo *bo, void *data,
                          void (*destroy_user_data)(struct gbm_bo *, void *))
{
	bo->user_data = data;
	bo->destroy_user_data = destroy_user_data;
}

EGLDisplay eglGetPlatformDisplay(EGLenum platform, void *native_display,
                                 const EGLAttrib *attrib_list)
{
	if (platform == EGL_PLATFORM_GBM_KHR)
		return REAL(eglGetPlatformDisplay)(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	return REAL(eglGetPlatformDisplay)(platform, native_display, attrib_list);
}

/* For a window, drivers list configs of other formats before XRGB8888. Apart from its colour
 * channels, each of these answers as the first real config does. */
static struct decoy {
	EGLint format, color_bits, alpha_bits;
	EGLConfig real;
} decoys[] = {{GBM_FORMAT_ARGB8888, 8, 8}, {GBM_FORMAT_XRGB2101010, 10, 0}};

static const struct decoy *as_decoy(EGLConfig config)
{
	for (size_t i = 0; i < G_N_ELEMENTS(decoys); i++)
		if (config == &decoys[i])
			return config;
	return NULL;
}

EGLBoolean eglChooseConfig(EGLDisplay dpy, const EGLint *attrib_list, EGLConfig *configs,
                           EGLint config_size, EGLint *num_config)
{
	EGLint wanted[32] = {EGL_NONE};
	bool window = false;

	for (int i = 0; attrib_list[i] != EGL_NONE; i += 2) {
		const bool asks =
			attrib_list[i] == EGL_SURFACE_TYPE && attrib_list[i + 1] == EGL_WINDOW_BIT;
		wanted[i] = attrib_list[i];
		wanted[i + 1] = asks ? EGL_PBUFFER_BIT : attrib_list[i + 1];
		wanted[i + 2] = EGL_NONE;
		window |= asks;
	}
	const EGLBoolean chosen = REAL(eglChooseConfig)(dpy, wanted, configs, config_size, num_config);
	const int count = G_N_ELEMENTS(decoys);
	if (!chosen || !window || *num_config == 0)
		return chosen;

	*num_config = MIN(*num_config + count, config_size);
	memmove(configs + count, configs, (*num_config - count) * sizeof(*configs));
	for (int i = 0; i < count; i++) {
		decoys[i].real = configs[count];
		configs[i] = &decoys[i];
	}
	return EGL_TRUE;
}

EGLBoolean eglGetConfigAttrib(EGLDisplay dpy, EGLConfig config, EGLint attribute, EGLint *value)
{
	const struct decoy *decoy = as_decoy(config);
	EGLint red = 0;

	if (decoy && attribute == EGL_NATIVE_VISUAL_ID)
		*value = decoy->format;
	else if (decoy && attribute >= EGL_BLUE_SIZE && attribute <= EGL_RED_SIZE)
		*value = decoy->color_bits;
	else if (decoy && attribute == EGL_ALPHA_SIZE)
		*value = decoy->alpha_bits;
	else if (attribute != EGL_NATIVE_VISUAL_ID)
		return REAL(eglGetConfigAttrib)(dpy, decoy ? decoy->real : config, attribute, value);
	else if (REAL(eglGetConfigAttrib)(dpy, config, EGL_RED_SIZE, &red))
		*value = red == 8 ? GBM_FORMAT_XRGB8888 : GBM_FORMAT_XRGB2101010;
	return EGL_TRUE;
}

EGLSurface eglCreatePlatformWindowSurface(EGLDisplay dpy, EGLConfig config, void *native_window,
                                          const EGLAttrib *attrib_list)
{
	struct gbm_surface *surface = native_window;
	const EGLint extent[] = {EGL_WIDTH, (EGLint)surface->buffers->width, EGL_HEIGHT,
	                         (EGLint)surface->buffers->height, EGL_NONE};
	EGLint format = 0;

	eglGetConfigAttrib(dpy, config, EGL_NATIVE_VISUAL_ID, &format);
	eglGetConfigAttrib(dpy, config, EGL_SAMPLES, &surface->samples);
	if (format == GBM_FORMAT_XRGB8888)
		surface->egl = eglCreatePbufferSurface(dpy, config, extent);
	else
		trace("fault", "\"what\": \"the config's format is not the surface's\"");
	return surface->egl;
}

static void save_pixels(const struct gbm_bo *bo)
{
	g_autofree char *path = fake_path("pixels");
	const size_t size = (size_t)4 * bo->width * bo->height;
	g_autofree char *rgba = g_malloc(size);

	glReadPixels(0, 0, (GLsizei)bo->width, (GLsizei)bo->height, GL_RGBA, GL_UNSIGNED_BYTE, rgba);
	g_file_set_contents(path, rgba, (gssize)size, NULL);
}

static bool is_pi(const struct gbm_surface *surface)
{
	g_auto(GStrv) name = card_list(surface->device->fd, "gpu");
	return *name;
}

/* Only a copy resolves samples as a swap does. */
static void keep_pixels(struct gbm_surface *surface, int width, int height)
{
	const size_t stride = (size_t)4 * width + ROW_PADDING;
	g_autofree uint8_t *rgba = g_malloc((size_t)4 * width * height);
	GLuint texture = 0, framebuffer = 0;

	glGenTextures(1, &texture);
	glBindTexture(GL_TEXTURE_2D, texture);
	glCopyTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 0, 0, width, height, 0);
	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
	glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, rgba);
	glDeleteFramebuffers(1, &framebuffer);
	glDeleteTextures(1, &texture);

	surface->pixels = g_realloc(surface->pixels, stride * height);
	for (size_t i = 0; i < (size_t)width * height; i++)
		memcpy(surface->pixels + (height - 1 - i / width) * stride + 4 * (i % width),
		       (uint8_t[]){rgba[4 * i + 2], rgba[4 * i + 1], rgba[4 * i], 0}, 4);
}

/* One pbuffer stands for all of the buffers, so each one's picture is copied out and back. */
static void keep_buffer(struct gbm_surface *surface, const struct gbm_bo *bo)
{
	GLuint *texture = &surface->kept[bo - surface->buffers].texture;

	if (!*texture)
		glGenTextures(1, texture);
	glBindTexture(GL_TEXTURE_2D, *texture);
	glCopyTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 0, 0, (GLsizei)bo->width, (GLsizei)bo->height, 0);
	surface->kept[bo - surface->buffers].swap = surface->swaps++;
}

/* Returns the age of the buffer that the next swap will take. */
static int restore_buffer(struct gbm_surface *surface)
{
	const GLint width = (GLint)surface->buffers->width, height = (GLint)surface->buffers->height;
	GLuint framebuffer = 0;

	for (int tried = 0;
	     tried < surface->count && surface->buffers[surface->next % surface->count].locked; tried++)
		surface->next++;

	const int index = surface->next % surface->count;
	if (!surface->kept[index].texture)
		return 0;
	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
	glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
	                       surface->kept[index].texture, 0);
	glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
	glDeleteFramebuffers(1, &framebuffer);
	return surface->swaps - surface->kept[index].swap;
}

/* Takes the free buffers in turn, so that all of them are used. */
static bool swap(struct gbm_surface *surface)
{
	for (int tried = 0; tried < surface->count; tried++) {
		struct gbm_bo *bo = &surface->buffers[surface->next++ % surface->count];
		uint8_t rgba[4] = {0};
		if (bo->locked)
			continue;
		if (buffer_is_scanned_out(bo))
			trace("fault", "\"what\": \"drew into a buffer that is on the screen\"");
		glReadPixels((GLint)bo->width / 2, (GLint)bo->height / 2, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE,
		             rgba);
		bo->color = rgba[0] << 16 | rgba[1] << 8 | rgba[2];
		if (card_number(surface->device->fd, "saves_pixels"))
			save_pixels(bo);
		if (card_number(surface->device->fd, "has_buffer_age"))
			keep_buffer(surface, bo);
		if (is_pi(surface))
			keep_pixels(surface, (int)bo->width, (int)bo->height);
		fake_gpu_start_frame();
		surface->front = bo;
		g_usleep((gulong)bo->width * bo->height * card_number(surface->device->fd, "pixel_us"));
		return true;
	}
	trace("fault", "\"what\": \"no buffer was free\"");
	return false;
}

static struct gbm_surface *window_of(EGLSurface egl)
{
	for (GList *link = surfaces; link && egl; link = link->next)
		if (((struct gbm_surface *)link->data)->egl == egl)
			return link->data;
	return NULL;
}

EGLBoolean eglSwapBuffers(EGLDisplay dpy, EGLSurface surface)
{
	return window_of(surface) && swap(window_of(surface));
}

/* Mesa allocates a surface's buffers when it is first used. On a Pi it crashes if they do not fit.
 */
EGLBoolean eglMakeCurrent(EGLDisplay dpy, EGLSurface draw, EGLSurface read, EGLContext ctx)
{
	struct gbm_surface *surface = window_of(draw);

	if (surface && !surface->bytes) {
		const int pictures = (surface->scanout ? 2 : 1) + MAX(2 * surface->samples, 1);
		surface->bytes = INT64_C(4) * surface->buffers->width * surface->buffers->height * pictures;
		surface->fits = fake_gpu_allocate(surface->bytes);
		if (!surface->fits && is_pi(surface))
			trace("fault", "\"what\": \"a surface did not fit in GPU memory\"");
	}
	return REAL(eglMakeCurrent)(dpy, draw, read, ctx);
}

EGLBoolean eglQuerySurface(EGLDisplay dpy, EGLSurface surface, EGLint attribute, EGLint *value)
{
	if (attribute != EGL_BUFFER_AGE_EXT || !window_of(surface))
		return REAL(eglQuerySurface)(dpy, surface, attribute, value);

	*value = restore_buffer(window_of(surface));
	own_error = window_of(surface)->fits ? EGL_SUCCESS : EGL_BAD_ALLOC;
	return own_error == EGL_SUCCESS;
}

EGLint eglGetError(void)
{
	const EGLint error = own_error == EGL_SUCCESS ? REAL(eglGetError)() : own_error;
	own_error = EGL_SUCCESS;
	return error;
}
