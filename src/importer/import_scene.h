/* The intermediate form that every format's reader produces: a model with no meshes yet, and its
 * geometry as the file has it. The steps that turn that geometry into meshes are declared here. */
#pragma once

#include "scene/model.h"

enum primitive_mode { PRIMITIVE_POINTS, PRIMITIVE_LINES, PRIMITIVE_TRIANGLES };

enum { SKIN_WEIGHTS = 4 };

struct import_vertex {
	vec3s position, normal;
	vec2s uv;                    /* The origin is the bottom left. */
	vec4s color;                 /* Linear RGBA, which the material's colour will multiply. */
	int bones[SKIN_WEIGHTS];     /* Indices into the primitive's skin. */
	float weights[SKIN_WEIGHTS]; /* The weights need not sum to one. */
	vec2s second_uv;
	vec4s tangent;       /* It is as in struct vertex, or zero if the file gives none. */
	float outline_width; /* It scales an MToon material's outline, from 0 to 1. */
};

struct skin_joint {
	int joint;
	mat4s inverse_bind;
};

/* A morph target: the deltas that it adds to each vertex at weight one. */
struct morph_target {
	int channel; /* An index into the model's morphs. */
	vec3s *positions;
	vec3s *normals; /* The normal deltas may be NULL. */
};

/* Geometry with one material and no limit on its size. It owns all that it points to. */
struct primitive {
	enum primitive_mode mode;
	int joint;        /* The joint that carries the vertices that have no skin weights. */
	int material;     /* An index into the model's materials. */
	bool has_normals; /* Without normals, the faces are shaded flat. */
	bool is_exact;    /* An exact primitive gets no LOD levels. */
	ARRAY(struct import_vertex) vertices;
	ARRAY(int) indices; /* One for a point, two for a line, three for a triangle; all in range. */
	ARRAY(struct skin_joint) skin;
	ARRAY(struct morph_target) targets;
};

struct import_scene {
	struct model *model; /* The scene holds a reference. */
	ARRAY(struct primitive) primitives;
};

/* Replaces the vertex's smallest skin weight, if the new one is larger. */
void import_vertex_add_weight(struct import_vertex *vertex, int bone, float weight);

/* Adds a white, opaque material to the model, which will own the textures that the caller gives it.
 * `name` may be NULL. The next material invalidates the pointer. */
struct material *import_scene_add_material(struct import_scene *imported, const char *name);

/* Adds a copy of a material of any model, and returns its index. */
int import_scene_copy_material(struct import_scene *imported, struct material material);

/* Adds a material variant with no swaps. If `name` is NULL, its index serves as its name. */
void import_scene_add_variant(struct import_scene *imported, const char *name);

/* Adds a morph of the meshes of the joint `owner`, and returns its index. */
int import_scene_add_morph(struct import_scene *imported, int owner, const char *name,
                           float weight);

/* Notes a skin's bind pose in those of its joints that have none yet. */
void import_scene_add_bind_pose(struct import_scene *imported, const struct skin_joint *skin,
                                int count);

/* Each frees what its argument owns. */
void primitive_finish(struct primitive *primitive);
void import_scene_finish(struct import_scene *imported);

/* Builds as few meshes as the model's materials allow, and empties the primitives. The meshes are
 * left for deserialize_model() to seal. */
void import_scene_build_meshes(struct import_scene *imported);

/* Smooths the edges where faces meet at a shallow angle, and leaves the others sharp. It does
 * nothing unless the primitive is triangles with neither normals nor morph targets. */
void normals_generate(struct primitive *primitive);

/* Appends a point or a line as it is. For triangles it fills a polygon, which may be concave or
 * have a hole joined to its rim. `ring` indexes the primitive's vertices, and is overwritten. */
void primitive_add_face(struct primitive *primitive, int *ring, int count);

/* Turns a primitive of any mode into triangles with normals, in vertex cache order unless
 * `keep_order`. Points and lines become strokes (geometry/strokes.h). Each vertex's weights end up
 * in descending order and sum to one, and the primitive's own joint is appended to its skin.
 *
 * A vertex with no tangent gets one. With the mapping of a normal map, tangents follow that, and
 * vertices on mirrored seams are split. With NULL they follow `uv`, and nothing is split. */
void primitive_prepare(struct primitive *primitive, const struct texture_mapping *normal_mapping,
                       bool keep_order);
