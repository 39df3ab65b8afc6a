/* The crowd as the peers draw it: the same figures, poses and view that Ringside is given. */
#pragma once

#include <cglm/cglm.h>
#include <glib.h>

G_BEGIN_DECLS

enum { WIDTH = 1280, HEIGHT = 720, PARTS = 20, PART_VERTICES = 72, PART_INDICES = 3 * 140 };

struct vertex {
	vec3 position, normal;
	float part;
};

/* The start of the file that crowd.py writes. Each figure's place follows, as four floats, and
 * then a quaternion for each pose, figure and part. */
struct crowd {
	mat4 projection, view;
	vec4 to_sun; /* in the camera's frame */
	vec4 offsets[PARTS];
	int32_t parents[PARTS];
	struct vertex vertices[PARTS][PART_VERTICES];
	uint16_t indices[PARTS][PART_INDICES]; /* into all the vertices */
	int32_t figures, poses;
};

extern const char crowd_vertex_shader[], crowd_fragment_shader[];

float *crowd_place(struct crowd *crowd, int figure);
versor *crowd_rotations(struct crowd *crowd, int frame, int figure);

/* The top three rows of each part's matrix into the camera's frame. */
void crowd_palette(struct crowd *crowd, int frame, int figure, float palette[PARTS * 12]);

/* Makes a context on an offscreen surface current. `api` is EGL's name for OpenGL or for GLES. */
void open_context(unsigned api);

/* Writes what has been drawn to standard output, as RGBA with the bottom row first. */
void print_picture(void);

G_END_DECLS
