/* What a reader makes of a file: a model with no meshes yet, and its geometry as the file has it.
 */
#pragma once

#include "scene/model.h"

enum primitive_mode { PRIMITIVE_POINTS, PRIMITIVE_LINES, PRIMITIVE_TRIANGLES };

enum { SKIN_WEIGHTS = 4 };

struct import_vertex {
	vec3s position, normal;
	vec2s uv;    /* from the bottom left of a texture, after the texture's own transform */
	vec4s color; /* linear: the file's vertex colour times its material's, with alpha */
	int bones[SKIN_WEIGHTS];     /* indices into the primitive's skin */
	float weights[SKIN_WEIGHTS]; /* they need not sum to one */
};

struct skin_joint {
	int joint;
	mat4s inverse_bind;
};

/* What a morph adds to each corner at weight one. */
struct target {
	int joint; /* a JOINT_WEIGHT, which holds the weight */
	vec3s *positions;
	vec3s *normals; /* may be NULL */
};

/* Of any size. It owns all that it points to. */
struct primitive {
	enum primitive_mode mode;
	int joint;          /* that it follows rigidly; with a skin, only where weights are all zero */
	int model_material; /* of the model */
	float gloss;
	bool has_normals; /* without them its faces are flat */
	bool is_exact;    /* it gets no detail levels */
	ARRAY(struct import_vertex) corners;
	ARRAY(int) indices; /* all in range: one, two or three for each point, line or triangle */
	ARRAY(struct skin_joint) skin;
	ARRAY(struct target) targets;
};

struct import_scene {
	struct model *model; /* a reference */
	ARRAY(struct primitive) primitives;
};

/* In place of the corner's least weight, if that is less. */
void corner_add_weight(struct import_vertex *corner, int bone, float weight);

/* The index of an equal coating, which is added, with references of its own, if there is none. */
int import_scene_add_material(struct import_scene *imported,
                              const struct model_material *model_material);

/* Adds the JOINT_WEIGHT of a morph of `owner`'s meshes, named OWNER:MORPH. Returns its index. */
int import_scene_add_morph(struct import_scene *imported, int owner, const char *name,
                           float weight);

/* Both free what it owns. */
void primitive_finish(struct primitive *primitive);
void import_scene_finish(struct import_scene *imported);

/* Gives the model its meshes: as few as its coatings allow, each within the smallest GPU's limits.
 */
void import_scene_build_meshes(struct import_scene *imported);
