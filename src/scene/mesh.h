/* Triangles for one draw call, within the limits of the smallest Pi's GPU. */
#pragma once

#include <stdint.h>

#include "base/array.h"
#include "math/bounds.h"
#include "scene/resource.h"

enum {
	MESH_MAX_VERTICES = UINT16_MAX, /* VC4 truncates larger indices */
	MESH_MAX_BONES = 64,
	BONE_EXTREMES = 27,
};

/* Every integer but `bones` is a fraction of its type's range. */
struct vertex {
	vec3s position, normal;
	vec2s uv;          /* from the bottom left of a texture */
	uint16_t color[4]; /* linear, with alpha */
	struct {
		uint8_t tint; /* how much the material's color multiplies it */
		uint8_t skin; /* the same for skin_color */
		uint8_t gloss;
		uint8_t glow; /* light of its own */
	} finish;
	uint8_t bones[2];
	uint8_t second_weight;
	uint8_t padding;
};

struct bone {
	int joint; /* of the model */
	mat4s inverse_bind;
	struct bounds bounds; /* of the vertices that it moves, in the joint's frame */

	/* The outermost of those that it moves most: a coarse hull, to rest on a floor. */
	vec3s extremes[BONE_EXTREMES];
	int extreme_count;
};

/* Unchanging once sealed. Without bones it follows its node rigidly. */
struct mesh {
	struct resource resource;
	ARRAY(struct vertex) vertices;
	ARRAY(uint16_t) indices;
	ARRAY(struct bone) bones;
	struct bounds bounds;
	int coating; /* of its model, if that has any */
	bool blends_bones;
	bool strokes; /* see strokes.h */
};

struct mesh *mesh_create(void);

/* A sealed one from -0.5 to 0.5 in X and Y, facing +Z. */
struct mesh *mesh_create_quad(void);

/* White, and tinted by the material. */
struct vertex vertex_plain(vec3s position, vec3s normal, vec2s uv);

static inline int vertex_main_bone(const struct vertex *vertex)
{
	return vertex->bones[vertex->second_weight > UINT8_MAX / 2];
}

/* Two triangles between four vertices in counter-clockwise order; or between the last four. */
void mesh_add_quad(struct mesh *mesh, int a, int b, int c, int d);
void mesh_close_quad(struct mesh *mesh);

/* Works out the bounds, once all vertices and bones are in. */
void mesh_seal(struct mesh *mesh);
