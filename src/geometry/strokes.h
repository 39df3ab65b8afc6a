/* Builds meshes of strokes: lines and points with a width in pixels. GLES need not draw wide lines,
 * so each is a quad that the vertex shader expands in screen space. */
#pragma once

#include "scene/mesh.h"

struct stroke_end {
	vec3s position;
	float opacity;
	bool round; /* It has a round cap, which fills the join with the next stroke. */
};

/* Returns a reference to an empty stroke mesh. Seal it like any other mesh. */
struct mesh *strokes_create(void);

/* `color` is linear. Strokes past the mesh's limit are left out. */
void strokes_add(struct mesh *mesh, struct stroke_end from, struct stroke_end to, vec3s color);
void strokes_add_point(struct mesh *mesh, vec3s position);
void strokes_add_path(struct mesh *mesh, const vec3s *path, int count);
