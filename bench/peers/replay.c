/* Usage: replay VERTEX_SHADER FRAGMENT_SHADER [SAMPLER TARGET FORMAT]...
 * Draws one triangle with a GLES 3 program, so that the driver compiles it for the state of a real
 * draw. Each sampler is given a texture with that target and sized format, which are GL's numbers.
 */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <glib.h>
#include <stdlib.h>

enum { SIDE = 16, LEVELS = 5, SAMPLES = 4 };

static void create_context(void)
{
	static const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE};
	EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);

	if (!eglInitialize(display, NULL, NULL) ||
	    !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE,
	                    eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version)) ||
	    !eglGetCurrentContext())
		g_error("cannot create a GLES 3 context");
}

static void attach_renderbuffer(GLenum attachment, GLenum format)
{
	GLuint buffer = 0;

	glGenRenderbuffers(1, &buffer);
	glBindRenderbuffer(GL_RENDERBUFFER, buffer);
	glRenderbufferStorageMultisample(GL_RENDERBUFFER, SAMPLES, format, SIDE, SIDE);
	glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
}

/* This is what a browser gives an antialiased canvas. */
static void bind_framebuffer(void)
{
	GLuint framebuffer = 0;

	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	attach_renderbuffer(GL_COLOR_ATTACHMENT0, GL_RGBA8);
	attach_renderbuffer(GL_DEPTH_STENCIL_ATTACHMENT, GL_DEPTH24_STENCIL8);
	glViewport(0, 0, SIDE, SIDE);
	glEnable(GL_DEPTH_TEST);
}

static void attach_shader(GLuint program, GLenum type, const char *path)
{
	g_autofree char *source = NULL;
	const GLuint shader = glCreateShader(type);

	if (!g_file_get_contents(path, &source, NULL, NULL))
		g_error("cannot read %s", path);
	glShaderSource(shader, 1, (const char *const *)&source, NULL);
	glCompileShader(shader);
	glAttachShader(program, shader);
}

static GLuint link_program(const char *vertex, const char *fragment)
{
	const GLuint program = glCreateProgram();
	GLint linked = 0;
	char log[1024] = "";

	attach_shader(program, GL_VERTEX_SHADER, vertex);
	attach_shader(program, GL_FRAGMENT_SHADER, fragment);
	glLinkProgram(program);
	glGetProgramiv(program, GL_LINK_STATUS, &linked);
	glGetProgramInfoLog(program, sizeof(log), NULL, log);
	if (!linked)
		g_error("%s and %s do not link: %s", vertex, fragment, log);
	return program;
}

static void bind_texture(int unit, GLenum target, GLenum format)
{
	GLuint texture = 0;

	glActiveTexture(GL_TEXTURE0 + unit);
	glGenTextures(1, &texture);
	glBindTexture(target, texture);
	if (target == GL_TEXTURE_2D_ARRAY)
		glTexStorage3D(target, LEVELS, format, SIDE, SIDE, 1);
	else
		glTexStorage2D(target, LEVELS, format, SIDE, SIDE);
	/* A float texture is incomplete with any other filter. */
	glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
	glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

int main(int argc, char **argv)
{
	if (argc < 3 || argc % 3)
		g_error("usage: replay VERTEX_SHADER FRAGMENT_SHADER [SAMPLER TARGET FORMAT]...");

	create_context();
	bind_framebuffer();
	const GLuint program = link_program(argv[1], argv[2]);
	glUseProgram(program);
	for (int unit = 0; unit < argc / 3 - 1; unit++) {
		char **sampler = argv + 3 + 3 * unit;
		glUniform1i(glGetUniformLocation(program, sampler[0]), unit);
		bind_texture(unit, strtoul(sampler[1], NULL, 0), strtoul(sampler[2], NULL, 0));
	}
	glDrawArrays(GL_TRIANGLES, 0, 3);
	glFinish();
	return glGetError() == GL_NO_ERROR ? EXIT_SUCCESS : EXIT_FAILURE;
}
