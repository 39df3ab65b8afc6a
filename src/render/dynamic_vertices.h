/* Vertex buffers that the CPU has morphed, and perhaps skinned. All passes share one, and it is
 * written again only when its pose has changed. */
#pragma once

#include <GLES2/gl2.h>

#include "render/draw_queue.h"
#include "scene/skinning.h"

struct dynamic_buffer {
	struct mesh *mesh; /* a reference */
	GBytes *pose;      /* the floats that its vertices came from */
	GLuint buffer;
	bool served; /* in this picture */
};

/* Start it zeroed. */
struct dynamic_vertices {
	ARRAY(struct dynamic_buffer) by_drawable;
	ARRAY(float) pose;
	ARRAY(struct placed_vertex) vertices;
};

/* It leaves them zeroed, and fit for use. */
void dynamic_vertices_finish(struct dynamic_vertices *dynamic_vertices);

/* After each picture, it drops the buffers and meshes that the picture had no use for. */
void dynamic_vertices_end_picture(struct dynamic_vertices *dynamic_vertices);

/* A buffer of struct placed_vertex: in the world if `skinned`, else in the mesh's frame. It is 0
 * where the mesh's own vertices will do. */
GLuint dynamic_vertices_update(struct dynamic_vertices *dynamic_vertices, const struct scene *scene,
                               const struct queue *queue, const struct queue_item *item,
                               bool skinned);
