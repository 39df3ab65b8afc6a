/* Triangles for one draw call, within the limits of the smallest Pi's GPU. */
#pragma once

#include <stdint.h>

#include "base/array.h"
#include "math/bounds.h"
#include "scene/resource.h"

enum {
	MESH_MAX_VERTICES = UINT16_MAX, /* VC4 truncates larger indices */
	MESH_MAX_BONES = 64,
	MESH_MAX_LEVELS = 24,
	VERTEX_BONES = 4,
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
	} params;
	uint8_t bones[VERTEX_BONES];       /* the strongest first */
	uint8_t weights[VERTEX_BONES - 1]; /* of all but the first, which has the rest */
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

/* What a morph adds to one vertex at weight one. */
struct displacement {
	vec3s position, normal;
	int vertex;
};

struct morph {
	int joint; /* of the model: a JOINT_WEIGHT */
	ARRAY(struct displacement) displacements;
	struct bounds bounds; /* of their positions, and of zero */
};

/* A mesh with fewer triangles, on the same bones. */
struct lod_level {
	struct mesh *mesh; /* a reference; sealing its owner seals it, and gives it the bones */
	float error;       /* how far its surface strays, in the mesh's units */
};

/* Unchanging once sealed. Without bones it follows its node rigidly. */
struct mesh {
	struct resource resource;
	ARRAY(struct vertex) vertices;
	ARRAY(uint16_t) indices;
	ARRAY(struct bone) bones;
	ARRAY(struct morph) morphs;
	ARRAY(struct lod_level) levels; /* finest first; none where there are morphs */
	int model_material;             /* of its model, if that has any */
	bool strokes;                   /* see strokes.h */
	bool is_path;                   /* Its strokes form one line. */

	/* Sealing works these out, with the bounds and extremes of the bones and morphs. */
	struct bounds bounds;
	int influences;                       /* the most bones that move one vertex */
	bool identity_bind;                   /* every inverse bind matrix is the identity */
	bool glossy, glows, has_vertex_alpha; /* some vertex has gloss, has glow, is not opaque */
	bool uniform_color;                   /* all vertices have the same colour and finish */
	bool flat_colored;                    /* each triangle has one colour */
	int first_facet; /* the index from which all triangles are matt, and shaded flat */
};

struct mesh *mesh_create(void);

/* A sealed one from -0.5 to 0.5 in X and Y, facing +Z. */
struct mesh *mesh_create_quad(void);

/* Returns the bytes that it and its detail levels take once they have been drawn. */
int64_t mesh_memory(const struct mesh *mesh);

/* White, and tinted by the material. */
struct vertex vertex_plain(vec3s position, vec3s normal, vec2s uv);

/* Two triangles between four vertices in counter-clockwise order; or between the last four. */
void mesh_add_quad(struct mesh *mesh, int a, int b, int c, int d);
void mesh_close_quad(struct mesh *mesh);

/* Works out the bounds, once all vertices, bones and morphs are in. */
void mesh_seal(struct mesh *mesh);

/* For a level that is added later. */
void mesh_seal_level(struct mesh *level, const struct mesh *owner);
