/* Tells which shaders a program draws with, what the driver says of them, and where frames end.
 * Program N's sources go to N.vert and N.frag in the working folder. */
#include <EGL/egl.h>
#include <GLES2/gl2.h>
#include <GLES2/gl2ext.h>
#include <GLES3/gl3.h>

#include "probe.h"

/* GL reuses the names of deleted programs, so each link takes a new number. */
static int serial_of[1 << 16];

static GLint shader_value(GLuint shader, GLenum name)
{
	GLint value = 0;
	glGetShaderiv(shader, name, &value);
	return value;
}

static void save_source(GLuint shader, int serial)
{
	const GLint length = shader_value(shader, GL_SHADER_SOURCE_LENGTH);
	const gboolean vertex = shader_value(shader, GL_SHADER_TYPE) == GL_VERTEX_SHADER;
	g_autofree char *source = g_malloc0(length + 1);
	g_autofree char *path = g_strdup_printf("%d.%s", serial, vertex ? "vert" : "frag");

	glGetShaderSource(shader, length, NULL, source);
	if (!g_file_set_contents_full(path, source, -1, G_FILE_SET_CONTENTS_NONE, 0644, NULL))
		g_error("cannot write %s", path);
}

static void print_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                          const GLchar *message, const void *data)
{
	g_autofree char *line = g_strdelimit(g_strdup(message), "\n", ' ');
	report("%s %s", type == GL_DEBUG_TYPE_ERROR_KHR ? "error" : "note", line);
}

static void listen_to_driver(void)
{
	const PFNGLDEBUGMESSAGECALLBACKKHRPROC set_callback =
		(PFNGLDEBUGMESSAGECALLBACKKHRPROC)eglGetProcAddress("glDebugMessageCallbackKHR");

	set_callback(print_message, NULL);
	glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS_KHR);
	glEnable(GL_DEBUG_OUTPUT_KHR);
}

void glShaderSource(GLuint shader, GLsizei count, const GLchar *const *string, const GLint *length)
{
	const char *substitute = g_getenv("PROBE_FRAGMENT_SHADER");
	if (substitute && shader_value(shader, GL_SHADER_TYPE) == GL_FRAGMENT_SHADER)
		REAL(glShaderSource)(shader, 1, &substitute, NULL);
	else
		REAL(glShaderSource)(shader, count, string, length);
}

void glLinkProgram(GLuint program)
{
	static int serial;
	GLuint shaders[2];
	GLsizei count = 0;

	g_assert(program < G_N_ELEMENTS(serial_of));
	serial_of[program] = ++serial;
	glGetAttachedShaders(program, G_N_ELEMENTS(shaders), &count, shaders);
	for (int i = 0; i < count; i++)
		save_source(shaders[i], serial);

	listen_to_driver();
	report("link %d %s", serial, glGetString(GL_RENDERER));
	REAL(glLinkProgram)(program);
}

static void announce_draw(void)
{
	GLint program = 0;
	glGetIntegerv(GL_CURRENT_PROGRAM, &program);
	report("draw %d", serial_of[program]);
}

void glDrawArrays(GLenum mode, GLint first, GLsizei count)
{
	announce_draw();
	REAL(glDrawArrays)(mode, first, count);
}

void glDrawElements(GLenum mode, GLsizei count, GLenum type, const void *indices)
{
	announce_draw();
	REAL(glDrawElements)(mode, count, type, indices);
}

void glDrawElementsInstanced(GLenum mode, GLsizei count, GLenum type, const void *indices,
                             GLsizei instancecount)
{
	announce_draw();
	REAL(glDrawElementsInstanced)(mode, count, type, indices, instancecount);
}

/* No shader runs, so this is all that is emulated, for the sake of the renderer's trial draws: the
 * depth of a one-pixel target changes with each job that the kernel accepts for it. A draw that
 * Mesa skips leaves it no job to submit. */
void glReadPixels(GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type,
                  void *pixels)
{
	REAL(glReadPixels)(x, y, width, height, format, type, pixels);
	if (format == GL_DEPTH_COMPONENT)
		*(GLushort *)pixels = one_pixel_jobs();
}

EGLBoolean eglSwapBuffers(EGLDisplay dpy, EGLSurface surface)
{
	EGLint width = 0, height = 0;
	GLint samples = 0;

	eglQuerySurface(dpy, surface, EGL_WIDTH, &width);
	eglQuerySurface(dpy, surface, EGL_HEIGHT, &height);
	glGetIntegerv(GL_SAMPLES, &samples);
	const EGLBoolean swapped = REAL(eglSwapBuffers)(dpy, surface);
	report("swap %d %d %d %zu %zu", width, height, samples, memory_in_use(), memory_take_peak());
	return swapped;
}
