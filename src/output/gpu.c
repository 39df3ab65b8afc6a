#include "output/gpu.h"

#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool egl_failed(const char *what, struct error *error)
{
	const EGLint code = eglGetError();
	if (code == EGL_BAD_ALLOC)
		return fail(error, ERROR_GPU_MEMORY, "cannot %s: out of GPU memory", what);
	return fail(error, ERROR_SYSTEM, "cannot %s: EGL error 0x%x", what, code);
}

bool gpu_make_current(const struct gpu *gpu, EGLSurface surface, struct error *error)
{
	return eglMakeCurrent(gpu->display, surface, surface, gpu->context) ||
	       egl_failed("use the GL context", error);
}

static EGLDisplay start_display(EGLenum platform, void *native)
{
	EGLDisplay display = eglGetPlatformDisplay(platform, native, NULL);
	return eglInitialize(display, NULL, NULL) ? display : EGL_NO_DISPLAY;
}

static EGLDeviceEXT device_of(EGLDisplay display)
{
	const PFNEGLQUERYDISPLAYATTRIBEXTPROC query =
		(PFNEGLQUERYDISPLAYATTRIBEXTPROC)eglGetProcAddress("eglQueryDisplayAttribEXT");
	EGLDeviceEXT device = EGL_NO_DEVICE_EXT;

	query(display, EGL_DEVICE_EXT, (EGLAttrib *)&device);
	return device;
}

/* Returns an empty string if the device has no string of that name. */
static const char *device_string(EGLDeviceEXT device, EGLint name)
{
	const PFNEGLQUERYDEVICESTRINGEXTPROC query =
		(PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
	return query(device, name) ?: "";
}

/* The surfaceless platform picks the best device. But in software, Mesa 25.0 cannot read its
 * multisampled pbuffers, while those of the device platform work. */
static EGLDisplay start_headless_display(void)
{
	EGLDisplay surfaceless = start_display(EGL_PLATFORM_SURFACELESS_MESA, NULL);
	EGLDeviceEXT device = surfaceless ? device_of(surfaceless) : NULL;
	const bool software =
		device && strstr(device_string(device, EGL_EXTENSIONS), "EGL_MESA_device_software");
	EGLDisplay direct = software ? start_display(EGL_PLATFORM_DEVICE_EXT, device) : EGL_NO_DISPLAY;

	if (!direct)
		return surfaceless;
	eglTerminate(surfaceless);
	return direct;
}

static bool open_display(struct gpu *gpu, int drm_fd, struct error *error)
{
	if (drm_fd >= 0) {
		gpu->gbm = gbm_create_device(drm_fd);
		if (!gpu->gbm)
			return fail(error, ERROR_SYSTEM, "cannot open GBM on the card: %s", g_strerror(errno));
	}
	gpu->display =
		gpu->gbm ? start_display(EGL_PLATFORM_GBM_KHR, gpu->gbm) : start_headless_display();
	return gpu->display ||
	       egl_failed("start Mesa (are libegl-mesa0 and libgl1-mesa-dri installed?)", error);
}

/* The context has no EGLConfig, so that it serves surfaces with and without MSAA. */
static bool create_context(struct gpu *gpu, struct error *error)
{
	static const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};

	eglBindAPI(EGL_OPENGL_ES_API);
	gpu->context = eglCreateContext(gpu->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
	if (!gpu->context)
		return egl_failed("create a GLES 2 context", error);
	return gpu_make_current(gpu, EGL_NO_SURFACE, error);
}

static struct gpu *create_on(int drm_fd, struct error *error)
{
	struct gpu *gpu = g_new(struct gpu, 1);

	*gpu = (struct gpu){.own_fd = -1};
	if (!open_display(gpu, drm_fd, error) || !create_context(gpu, error)) {
		gpu_destroy(gpu);
		return NULL;
	}
	gpu->renderer = renderer_create();
	gpu->name = (const char *)glGetString(GL_RENDERER);
	gpu->caps = renderer_caps(gpu->renderer);
	return gpu;
}

/* A Pi's GPU is used through GBM even without a screen, because only GBM can try an allocation and
 * map a frame. A first, headless context shows which device Mesa picks. */
struct gpu *gpu_create(int drm_fd, struct error *error)
{
	struct gpu *gpu = create_on(drm_fd, error);
	if (!gpu || gpu->gbm || gpu->caps->model == MODEL_UNKNOWN || gpu_is_software(gpu))
		return gpu;

	const char *path = device_string(device_of(gpu->display), EGL_DRM_RENDER_NODE_FILE_EXT);
	const int fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		error_set(error, ERROR_SYSTEM, "cannot open the render node %s: %s", path,
		          g_strerror(errno));
	gpu_destroy(gpu);
	if (fd < 0)
		return NULL;

	gpu = create_on(fd, error);
	if (gpu)
		gpu->own_fd = fd;
	else
		close(fd);
	return gpu;
}

static void forget_submission(struct gpu *gpu)
{
	if (gpu->submitted)
		eglDestroySync(gpu->display, gpu->submitted);
	gpu->submitted = EGL_NO_SYNC;
}

void gpu_destroy(struct gpu *gpu)
{
	if (!gpu)
		return;
	forget_submission(gpu);
	renderer_destroy(gpu->renderer);
	if (gpu->context) {
		eglMakeCurrent(gpu->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
		eglDestroyContext(gpu->display, gpu->context);
	}
	eglTerminate(gpu->display);
	eglReleaseThread();
	if (gpu->gbm)
		gbm_device_destroy(gpu->gbm);
	if (gpu->own_fd >= 0)
		close(gpu->own_fd);
	g_free(gpu);
}

/* On a card, EGL names the card as its device even when Mesa has no driver for it. */
bool gpu_is_software(const struct gpu *gpu)
{
	return strstr(gpu->name, "llvmpipe") || strstr(gpu->name, "softpipe");
}

void gpu_submit(struct gpu *gpu)
{
	forget_submission(gpu);
	gpu->submitted = eglCreateSync(gpu->display, EGL_SYNC_FENCE, NULL);
	gpu_busy(gpu);
}

bool gpu_busy(struct gpu *gpu)
{
	return gpu->submitted &&
	       eglClientWaitSync(gpu->display, gpu->submitted, EGL_SYNC_FLUSH_COMMANDS_BIT, 0) ==
	           EGL_TIMEOUT_EXPIRED;
}

bool gpu_check_shader(const struct material *material, void *gpu, struct error *error)
{
	return renderer_check_shader(((struct gpu *)gpu)->renderer, material, error);
}
