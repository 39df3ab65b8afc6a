/* Vertex buffers that the CPU has morphed, and perhaps skinned. All passes share one, and it is
 * written again only when its pose has changed. */
#pragma once

#include <GLES2/gl2.h>

#include "render/queue.h"
#include "scene/deform.h"

struct stream {
	struct mesh *mesh; /* a reference */
	GBytes *pose;      /* the floats that its vertices came from */
	GLuint buffer;
	bool served; /* since streams_begin */
};

/* Start it zeroed. */
struct streams {
	ARRAY(struct stream) by_drawable;
	ARRAY(float) pose;
	ARRAY(struct placed_vertex) vertices;
};

void streams_finish(struct streams *streams);

/* Before each picture. It drops what the last one had no use for. */
void streams_begin(struct streams *streams);

/* A buffer of struct placed_vertex: in the world if `skinned`, else in the mesh's frame. It is 0
 * where the mesh's own vertices will do. */
GLuint streams_serve(struct streams *streams, const struct scene *scene, const struct queue *queue,
                     const struct queue_item *item, bool skinned);
