/* An indexed triangle mesh for one draw call, with its bones, morph targets and LOD levels. Its
 * limits are those of its index types, and no GPU's. */
#pragma once

#include <stdint.h>

#include "base/array.h"
#include "math/bounds.h"
#include "scene/resource.h"

enum {
	MESH_MAX_VERTICES = UINT16_MAX,
	MESH_MAX_BONES = UINT8_MAX + 1,
	MESH_MAX_LEVELS = 24,
	VERTEX_BONES = 4,
	BONE_EXTREMES = 27,
};

/* Every integer except `bones` is normalized: it is a fraction of its type's range. */
struct vertex {
	vec3s position, normal;
	vec2s uv, second_uv; /* The origin is the texture's bottom left. */
	uint16_t color[4];   /* The vertex colour, in linear RGBA. */
	struct {
		uint8_t tint; /* How much the material's `color` multiplies the vertex colour. */
		uint8_t skin; /* How much the material's `skin_color` multiplies it. */
		union {
			uint8_t gloss;         /* It is 1 minus the roughness. */
			uint8_t outline_width; /* MToon has no gloss, and scales its outline by this. */
		};
		uint8_t glow; /* The emissive strength. */
	} params;
	uint8_t bones[VERTEX_BONES];       /* Bone indices, the strongest first. */
	uint8_t weights[VERTEX_BONES - 1]; /* Weights of bones 1 to 3. Bone 0 has the remainder. */
	uint8_t metalness;

	/* It points along U and is signed. Its w is the sign by which the normal's cross product with
	 * it points along V. It is zero in a mesh that has no UVs. */
	int8_t tangent[4];
};

struct bone {
	int joint; /* An index into the model's joints. */
	mat4s inverse_bind;
	struct bounds bounds; /* The box around the vertices that it moves, in the joint's frame. */

	/* The outermost vertices that this bone moves most: a coarse hull for resting on a floor. */
	vec3s extremes[BONE_EXTREMES];
	int extreme_count;
};

/* What a morph adds to one vertex at weight one. */
struct morph_delta {
	vec3s position, normal;
	int vertex;
};

struct morph {
	int channel; /* An index into the model's morphs, and so into a figure's weights. */
	ARRAY(struct morph_delta) deltas;
	struct bounds bounds; /* The box around the position deltas and zero. */
};

#define NO_MATERIAL (-1)

/* A range of a batched mesh's triangles that had one node and one material in the file. */
struct submesh {
	int joint;    /* The node's index in the model's joints. A built-in model has NO_JOINT. */
	int material; /* An index into the model's materials. A built-in model has NO_MATERIAL. */
	int end;      /* The end of its indices, which begin where the previous submesh's end. */
};

/* A mesh with fewer triangles, on the same bones and with the same submeshes. It has its own morph
 * deltas, without bounds. */
struct lod_level {
	struct mesh *mesh;  /* A reference. Sealing its owner seals it and gives it the bones. */
	float error;        /* How far it seems to stray from the full mesh, in the mesh's units. */
	float shadow_error; /* The same for its shadow, in which creases do not show. */
};

/* A mesh is immutable once it is sealed, unless its only owner raises its revision. Without bones
 * it follows its node rigidly. */
struct mesh {
	struct resource resource;
	unsigned revision;
	ARRAY(struct vertex) vertices;
	ARRAY(uint16_t) indices;
	struct mesh *vertex_owner; /* NULL, or a reference to the mesh whose vertices it borrows. */
	ARRAY(struct submesh) submeshes; /* Every sealed mesh with bones has at least one. */
	ARRAY(struct bone) bones;
	ARRAY(struct morph) morphs;
	ARRAY(struct lod_level) levels; /* LOD levels, finest first. */
	int material;                   /* An index into its model's materials, if there are any. */
	bool strokes;                   /* It holds lines or points: see geometry/strokes.h. */
	bool has_variants; /* Variants replace its material, whose colour is not in the vertices. */
	bool is_cut;       /* It shares edges with other pieces, whose LOD level it must have. */
	bool is_path;      /* Its strokes form one line. */

	/* mesh_seal() computes these, and the bounds and extremes of the bones and morphs. */
	struct bounds bounds;
	int influences;               /* The most bones that move one vertex. */
	bool identity_bind;           /* Every inverse bind matrix is the identity. */
	bool glows, has_vertex_alpha; /* Some vertex has glow, or alpha below 1. */
	bool metallic, has_tangents;  /* Some vertex has metalness, or a tangent. */
	float most_gloss;
	bool uniform_color; /* All have the same RGB, `params` and metalness. */
	bool flat_colored;  /* Each triangle has one colour. */
	bool is_curved;     /* Little of its area is flat, and it faces many ways. */
	int first_facet;    /* The index from which all triangles are matt and flat-shaded. */
};

struct mesh *mesh_create(void);

/* Returns a sealed quad from -0.5 to 0.5 in X and Y, facing +Z. */
struct mesh *mesh_create_quad(void);

/* Returns the bytes that the mesh and its LOD levels take once they have been drawn. */
int64_t mesh_memory(const struct mesh *mesh);

/* Returns a white vertex that the material's colour tints. */
struct vertex vertex_plain(vec3s position, vec3s normal, vec2s uv);

/* Returns whether two vertices have one colour under any material. Gloss and alpha do not count. */
bool vertex_same_color(const struct vertex *a, const struct vertex *b);

/* Both add two triangles over four counter-clockwise vertices: those given, or the last four. */
void mesh_add_quad(struct mesh *mesh, int a, int b, int c, int d);
void mesh_close_quad(struct mesh *mesh);

/* Computes the bounds and flags. Call it once all vertices, bones and morphs are added. */
void mesh_seal(struct mesh *mesh);

/* Seals an LOD level that is added after its owner was sealed. */
void mesh_seal_level(struct mesh *level, const struct mesh *owner);

/* Does the part of sealing that leaves the bones, morphs and levels alone. */
void mesh_analyze(struct mesh *mesh);
