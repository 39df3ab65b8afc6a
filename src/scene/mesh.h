/* Triangles for one draw call, within the limits of the smallest Pi's GPU. */
#pragma once

#include <stdint.h>

#include "base/array.h"
#include "math/bounds.h"

enum {
	MESH_MAX_VERTICES = UINT16_MAX, /* VC4 truncates larger indices */
	MESH_MAX_BONES = 64,
	BONE_EXTREMES = 27,
};

/* Every integer but `bones` is a fraction of its type's range. */
struct vertex {
	vec3s position, normal;
	uint16_t color[4]; /* linear RGB; the fourth only aligns what follows */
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

/* Counted references; unchanging once sealed. Without bones it follows its node rigidly. */
struct mesh {
	ARRAY(struct vertex) vertices;
	ARRAY(uint16_t) indices;
	ARRAY(struct bone) bones;
	struct bounds bounds;
	bool blends_bones;
	int cache_slot; /* the renderer's note to itself */
};

struct mesh *mesh_create(void);
struct mesh *mesh_ref(struct mesh *mesh);
void mesh_unref(struct mesh *mesh);
bool mesh_is_shared(const struct mesh *mesh);

/* Works out the bounds, once all vertices and bones are in. */
void mesh_seal(struct mesh *mesh);
