/* The GPU's copies of meshes: a cache, filled on first use, that can be thrown away at any time. */
#pragma once

#include "render/program.h"
#include "scene/mesh.h"

struct mesh_buffers {
	struct mesh *mesh; /* a reference */
	GLuint vertices, indices;
};

/* Start it zeroed. */
struct buffers {
	ARRAY(struct mesh_buffers) all;
	const struct mesh *bound;
};

void buffers_finish(struct buffers *buffers);

/* Points the attributes and indices at a mesh. */
void buffers_bind(struct buffers *buffers, struct mesh *mesh);

/* Drops the meshes that nothing else refers to. */
void buffers_prune(struct buffers *buffers);
