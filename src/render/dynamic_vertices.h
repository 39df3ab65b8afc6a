/* Streams vertex buffers for meshes that the CPU morphs, and perhaps skins. All passes share a
 * drawable's buffer, unless its shadow has a coarser LOD. A buffer is written again only when its
 * pose has changed. */
#pragma once

#include <GLES2/gl2.h>

#include "frame/draw_list.h"
#include "scene/skinning.h"

struct dynamic_buffer {
	struct mesh *mesh; /* The buffer holds a reference to it. */
	ARRAY(float) pose; /* The bone matrices and morph weights that the vertices came from. */
	GLuint buffer;
	bool skinned;
	bool tangents; /* The tangents were skinned too. */
	bool used;     /* The current picture has used the buffer. */
};

/* A zeroed struct is ready for use. */
struct dynamic_vertices {
	ARRAY(struct dynamic_buffer) buffers; /* dynamic_buffer_index() says which is whose. */
	ARRAY(struct skinned_vertex) vertices;
};

static inline int dynamic_buffer_index(int drawable, bool is_coarse_caster)
{
	return 2 * drawable + is_coarse_caster;
}

/* Frees everything, and leaves the struct zeroed and ready for use. */
void dynamic_vertices_finish(struct dynamic_vertices *dynamic_vertices);

/* Drops the buffers and meshes that the picture did not use. Call it after each picture. */
void dynamic_vertices_end_picture(struct dynamic_vertices *dynamic_vertices);

/* Returns a buffer of struct skinned_vertex, in world space if the CPU skins it and else in mesh
 * space. Returns 0 if the mesh's own vertices will do. */
GLuint dynamic_vertices_update(struct dynamic_vertices *dynamic_vertices,
                               const struct draw_list *list, const struct queue_item *item);
