#include "crowd.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#include <stdio.h>
#include <string.h>

const char crowd_vertex_shader[] =
	"attribute vec3 position, normal;\n"
	"attribute float part;\n"
	"uniform mat4 projection;\n"
	"uniform vec4 palette[60];\n"
	"varying vec4 normal_and_depth;\n"
	"void main() {\n"
	"#ifdef TREE\n"
	"  vec4 seen = gl_ModelViewMatrix * vec4(position, 1.0);\n"
	"  normal_and_depth = vec4((gl_ModelViewMatrix * vec4(normal, 0.0)).xyz, -seen.z);\n"
	"#else\n"
	"  int row = 3 * int(part);\n"
	"  mat4 rows = mat4(palette[row], palette[row + 1], palette[row + 2], 0.0, 0.0, 0.0, 1.0);\n"
	"  vec4 seen = vec4(position, 1.0) * rows;\n"
	"  normal_and_depth = vec4((vec4(normal, 0.0) * rows).xyz, -seen.z);\n"
	"#endif\n"
	"  gl_Position = projection * seen;\n"
	"}\n";

/* The least that gives Ringside's picture. The numbers are those of the scene in crowd.py. */
const char crowd_fragment_shader[] =
	"#ifdef GL_ES\n"
	"precision highp float;\n"
	"#endif\n"
	"uniform vec3 to_sun;\n"
	"varying vec4 normal_and_depth;\n"
	"void main() {\n"
	"  float light = max(dot(normalize(normal_and_depth.xyz), to_sun), 0.0);\n"
	"  vec3 linear = vec3(0.8, 0.5, 0.3) * light;\n"
	"  vec3 curve = 1.055 * pow(max(linear, 0.0031308), vec3(1.0 / 2.4)) - 0.055;\n"
	"  float clearness = clamp((150.0 - normal_and_depth.w) / 145.0, 0.0, 1.0);\n"
	"  gl_FragColor = vec4(mix(vec3(0.0, 0.2, 0.4), min(12.92 * linear, curve), clearness), 1.0);\n"
	"}\n";

float *crowd_place(struct crowd *crowd, int figure)
{
	return ((vec4 *)(crowd + 1))[figure];
}

versor *crowd_rotations(struct crowd *crowd, int frame, int figure)
{
	versor *all = (versor *)crowd_place(crowd, crowd->figures);
	return all + (frame % crowd->poses * crowd->figures + figure) * PARTS;
}

void crowd_palette(struct crowd *crowd, int frame, int figure, float palette[PARTS * 12])
{
	versor *rotations = crowd_rotations(crowd, frame, figure);
	mat4 root, seen[PARTS];

	glm_translate_to(crowd->view, crowd_place(crowd, figure), root);
	for (int i = 0; i < PARTS; i++) {
		mat4 local, rows;
		glm_quat_mat4(rotations[i], local);
		glm_vec4_copy(crowd->offsets[i], local[3]);
		glm_mul(i ? seen[crowd->parents[i]] : root, local, seen[i]);
		glm_mat4_transpose_to(seen[i], rows);
		memcpy(palette + 12 * i, rows, 3 * sizeof(vec4));
	}
}

void open_context(unsigned api)
{
	const EGLint wanted[] = {EGL_SURFACE_TYPE,
	                         EGL_PBUFFER_BIT,
	                         EGL_RENDERABLE_TYPE,
	                         EGL_OPENGL_ES2_BIT,
	                         EGL_DEPTH_SIZE,
	                         24,
	                         EGL_NONE};
	const EGLint size[] = {EGL_WIDTH, WIDTH, EGL_HEIGHT, HEIGHT, EGL_NONE};
	const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE};
	EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	EGLConfig configs[256], config = NULL;
	EGLint count = 0, red = 0;

	eglInitialize(display, NULL, NULL);
	eglBindAPI(api);
	eglChooseConfig(display, wanted, configs, G_N_ELEMENTS(configs), &count);
	for (int i = 0; i < count && red != 8; i++) {
		config = configs[i];
		eglGetConfigAttrib(display, config, EGL_RED_SIZE, &red);
	}

	EGLSurface surface = eglCreatePbufferSurface(display, config, size);
	EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, version);
	if (!surface || !context || !eglMakeCurrent(display, surface, surface, context))
		g_error("cannot start EGL: error 0x%x", eglGetError());
}

void print_picture(void)
{
	static uint8_t pixels[HEIGHT][WIDTH][4];

	glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
	fwrite(pixels, sizeof(pixels), 1, stdout);
	fflush(stdout);
}
