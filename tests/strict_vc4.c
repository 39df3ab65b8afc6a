/* Preloaded, to hold Mesa's software renderers to the limits of VC4, the GPU of the Pi 3 and
 * Zero 2. It advertises those limits, and ends a program that goes past one. */
#include <EGL/egl.h>
#include <GLES2/gl2.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

enum { LARGEST_SIDE = 2048, ATTRIBUTES = 8, VARYINGS = 8, VIOLATION_STATUS = 98 };

/* What llvmpipe has and VC4 lacks. Mesa then refuses these itself, in shaders too. */
__attribute__((constructor)) static void hide_extensions(void)
{
	setenv("MESA_GLES_VERSION_OVERRIDE", "2.0", true);
	setenv("MESA_EXTENSION_OVERRIDE",
	       "-GL_OES_standard_derivatives -GL_ARB_draw_instanced -GL_ARB_instanced_arrays "
	       "-GL_OES_texture_float -GL_OES_texture_float_linear -GL_OES_texture_half_float "
	       "-GL_OES_texture_half_float_linear -GL_EXT_color_buffer_half_float "
	       "-GL_EXT_texture_filter_anisotropic -GL_ARM_shader_framebuffer_fetch_depth_stencil "
	       "-GL_EXT_blend_func_extended -GL_EXT_clip_control -GL_EXT_depth_clamp "
	       "-GL_EXT_disjoint_timer_query -GL_EXT_memory_object -GL_EXT_memory_object_fd "
	       "-GL_EXT_occlusion_query_boolean -GL_EXT_polygon_offset_clamp -GL_EXT_robustness "
	       "-GL_EXT_shader_framebuffer_fetch -GL_EXT_shader_framebuffer_fetch_non_coherent "
	       "-GL_EXT_texture_mirror_clamp_to_edge -GL_EXT_texture_rg "
	       "-GL_EXT_texture_type_2_10_10_10_REV -GL_KHR_blend_equation_advanced "
	       "-GL_KHR_blend_equation_advanced_coherent -GL_KHR_robust_buffer_access_behavior "
	       "-GL_KHR_robustness -GL_NV_conditional_render -GL_OES_depth_texture_cube_map "
	       "-GL_OES_texture_3D",
	       true);
}

static void require(bool allowed, const char *what)
{
	if (allowed)
		return;
	dprintf(STDERR_FILENO, "strict: VC4 has no %s\n", what);
	_exit(VIOLATION_STATUS);
}

static void require_size(GLsizei width, GLsizei height)
{
	require(width <= LARGEST_SIDE && height <= LARGEST_SIDE, "images over 2048 pixels a side");
}

/* So that the program takes the paths that it would on VC4. */
const GLubyte *glGetString(GLenum name)
{
	static char renderer[256];
	const GLubyte *real = REAL(glGetString)(name);

	if (name != GL_RENDERER || !real)
		return real;
	snprintf(renderer, sizeof(renderer), "VC4 limits on %s", real);
	return (const GLubyte *)renderer;
}

/* STRICT_FEW_UNIFORMS stages a smaller GPU than VC4, with the least that GLES 2.0 allows. */
static int uniform_vectors(void)
{
	return getenv("STRICT_FEW_UNIFORMS") ? 128 : 4096;
}

void glGetIntegerv(GLenum pname, GLint *data)
{
	REAL(glGetIntegerv)(pname, data);
	if (pname == GL_MAX_TEXTURE_SIZE || pname == GL_MAX_CUBE_MAP_TEXTURE_SIZE ||
	    pname == GL_MAX_RENDERBUFFER_SIZE)
		*data = LARGEST_SIDE;
	else if (pname == GL_MAX_VIEWPORT_DIMS)
		data[0] = data[1] = LARGEST_SIDE;
	else if (pname == GL_MAX_VERTEX_ATTRIBS)
		*data = ATTRIBUTES;
	else if (pname == GL_MAX_VARYING_VECTORS)
		*data = VARYINGS;
	else if (pname == GL_MAX_VERTEX_UNIFORM_VECTORS)
		*data = uniform_vectors();
}

void glUniform4fv(GLint location, GLsizei count, const GLfloat *value)
{
	require(count <= uniform_vectors(), "room for so many uniforms");
	REAL(glUniform4fv)(location, count, value);
}

void glTexImage2D(GLenum target, GLint level, GLint internalformat, GLsizei width, GLsizei height,
                  GLint border, GLenum format, GLenum type, const void *pixels)
{
	require_size(width, height);
	REAL(glTexImage2D)(target, level, internalformat, width, height, border, format, type, pixels);
}

void glCopyTexImage2D(GLenum target, GLint level, GLenum internalformat, GLint x, GLint y,
                      GLsizei width, GLsizei height, GLint border)
{
	require_size(width, height);
	REAL(glCopyTexImage2D)(target, level, internalformat, x, y, width, height, border);
}

void glCompressedTexImage2D(GLenum target, GLint level, GLenum internalformat, GLsizei width,
                            GLsizei height, GLint border, GLsizei imageSize, const void *data)
{
	const PFNGLCOMPRESSEDTEXIMAGE2DPROC real = REAL(glCompressedTexImage2D);
	require_size(width, height);
	real(target, level, internalformat, width, height, border, imageSize, data);
}

void glRenderbufferStorage(GLenum target, GLenum internalformat, GLsizei width, GLsizei height)
{
	require_size(width, height);
	REAL(glRenderbufferStorage)(target, internalformat, width, height);
}

/* By GL's name for each program. */
static bool is_skipped[1 << 16];

/* VC4 advertises 32-bit indices, but truncates them. It also skips a draw, with no error, if the
 * shader is too large. To stage that, STRICT_SKIPS names some text in the shader's source. */
void glDrawElements(GLenum mode, GLsizei count, GLenum type, const void *indices)
{
	GLint program = 0;

	require(type != GL_UNSIGNED_INT, "32-bit indices");
	glGetIntegerv(GL_CURRENT_PROGRAM, &program);
	if (!is_skipped[program])
		REAL(glDrawElements)(mode, count, type, indices);
}

void glEnableVertexAttribArray(GLuint index)
{
	require(index < ATTRIBUTES, "ninth attribute");
	REAL(glEnableVertexAttribArray)(index);
}

static void refuse_instancing(void)
{
	require(false, "instancing");
}

/* libGLESv2 exports these of GLES 3 whatever the context's version. */
void glDrawArraysInstanced(void) __attribute__((alias("refuse_instancing")));
void glDrawElementsInstanced(void) __attribute__((alias("refuse_instancing")));
void glVertexAttribDivisor(void) __attribute__((alias("refuse_instancing")));

__eglMustCastToProperFunctionPointerType eglGetProcAddress(const char *procname)
{
	const bool instancing = strstr(procname, "Instanced") || strstr(procname, "Divisor");
	return instancing ? refuse_instancing : REAL(eglGetProcAddress)(procname);
}

static GLint program_value(GLuint program, GLenum name)
{
	GLint value = 0;
	glGetProgramiv(program, name, &value);
	return value;
}

static bool attributes_fit(GLuint program)
{
	for (int i = 0; i < program_value(program, GL_ACTIVE_ATTRIBUTES); i++) {
		char name[256];
		GLint size = 0;
		GLenum type = 0;

		glGetActiveAttrib(program, i, sizeof(name), NULL, &size, &type, name);
		const bool matrix = type >= GL_FLOAT_MAT2 && type <= GL_FLOAT_MAT4;
		const int columns = matrix ? 2 + (int)(type - GL_FLOAT_MAT2) : 1;
		if (glGetAttribLocation(program, name) + columns > ATTRIBUTES)
			return false;
	}
	return true;
}

/* Attaches a copy of the shader that also uses all the varyings that VC4 lacks. */
static void attach_with_ballast(GLuint program, GLuint shader)
{
	GLint type = 0, length = 0, available = 0;
	char ending[512];

	glGetShaderiv(shader, GL_SHADER_TYPE, &type);
	glGetShaderiv(shader, GL_SHADER_SOURCE_LENGTH, &length);
	REAL(glGetIntegerv)(GL_MAX_VARYING_VECTORS, &available);
	(void)snprintf(ending, sizeof(ending),
	               "\n#undef main\nconst int spare = %d;\nvarying highp vec4 ballast[spare];\n"
	               "void main() { first_main(); for (int i = 0; i < spare; i++) %s; }\n",
	               available - VARYINGS,
	               type == GL_VERTEX_SHADER ? "ballast[i] = gl_Position + float(i)"
	                                        : "gl_FragColor += ballast[i]");

	char *source = calloc(length + 1, 1);
	glGetShaderSource(shader, length, NULL, source);
	const char *version = strstr(source, "#version");
	const char *body = version ? strchrnul(version, '\n') : source;
	const char *parts[] = {source, "\n#define main first_main\n", body, ending};
	const GLuint copy = glCreateShader(type);

	glShaderSource(copy, 4, parts, (GLint[]){(GLint)(body - source), -1, -1, -1});
	glCompileShader(copy);
	glAttachShader(program, copy);
	glDeleteShader(copy);
	free(source);
}

/* GLES 2 cannot tell how many varyings are left after packing, but the linker knows. */
static bool varyings_fit(GLuint program)
{
	const GLuint trial = glCreateProgram();
	GLuint shaders[2];
	GLsizei count = 0;

	glGetAttachedShaders(program, 2, &count, shaders);
	for (int i = 0; i < count; i++)
		attach_with_ballast(trial, shaders[i]);
	REAL(glLinkProgram)(trial);

	const bool linked = program_value(trial, GL_LINK_STATUS);
	glDeleteProgram(trial);
	return linked;
}

static bool is_to_be_skipped(GLuint program)
{
	static char source[1 << 20];
	const char *text = getenv("STRICT_SKIPS");
	GLuint shader = 0;

	glGetAttachedShaders(program, 1, NULL, &shader);
	glGetShaderSource(shader, sizeof(source), NULL, source);
	return text && strstr(source, text);
}

void glLinkProgram(GLuint program)
{
	REAL(glLinkProgram)(program);
	if (program_value(program, GL_LINK_STATUS)) {
		require(attributes_fit(program), "ninth attribute");
		require(varyings_fit(program), "ninth varying");
		is_skipped[program] = is_to_be_skipped(program);
	}
}
